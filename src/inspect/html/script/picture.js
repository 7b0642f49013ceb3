// The lit picture: in the Material pane, and on the card of the surface.

import { find } from "page/dom.js";
import { pictureSettings } from "page/parameters.js";
/** @import { PictureSource } from "page/host.js" */
/** @import { Side } from "page/side.js" */

const image = /** @type {HTMLImageElement} */ (find("#picture"));
const note = find("#picture-note");

/**
 * @param {Side} side
 * @param {string | undefined} url
 */
function show(side, url) {
  side.element.style.setProperty("--picture", url ? `url(${url})` : "none");
  image.hidden = !url;
  if (url) image.src = url;
}

/**
 * Shows the picture that came with the page.
 * @param {Side} side
 */
export function showStoredPicture(side) {
  const { picture } = side.sheet;
  show(side, picture === null ? undefined : side.material.images[picture]);
  note.textContent =
    picture === null
      ? "This page has no lit picture; matdag preview draws one."
      : "Under matdag view, sliders change this picture.";
}

/**
 * Gives what asks the host for a new picture. A request waits for the one before, and of those that
 * pile up meanwhile only the last is made.
 * @param {PictureSource} source
 */
export function livePicture(source) {
  let [isBusy, isStale] = [false, false];
  /** @param {Side} side */
  return async (side) => {
    isStale = true;
    if (isBusy) return;
    for (isBusy = true; isStale;) {
      isStale = false;
      try {
        const [png, earlier] = [await source(pictureSettings(side)), image.src];
        show(side, png ? URL.createObjectURL(png) : undefined);
        URL.revokeObjectURL(earlier);
        note.textContent = "The controls change this picture, not the file or the thumbnails.";
      } catch (error) {
        note.textContent = error instanceof Error ? error.message : String(error);
      }
    }
    isBusy = false;
  };
}
