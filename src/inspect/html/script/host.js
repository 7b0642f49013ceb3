// Where the data comes from: the page itself, a server, or the document around a frame.

import { find } from "page/dom.js";

const RETRY_MILLISECONDS = 1000;

/** @typedef {(settings: Record<string, string>) => Promise<Blob | null>} PictureSource */

/**
 * Starts to hand updates to `take`, never before it has returned. Gives what asks the host for a lit
 * picture, if there is a host.
 * @param {(update: Update) => void} take
 * @returns {PictureSource | undefined}
 */
export function connect(take) {
  const { host } = document.body.dataset;
  if (host === "parent") return connectToParent(take);
  if (host === "server") {
    poll(take);
    return fetchPicture;
  }
  queueMicrotask(() => take(JSON.parse(find("#data").textContent)));
  return undefined;
}

/** @param {(update: Update) => void} take */
async function poll(take) {
  for (let revision = 0; ;) {
    const news = await fetchUpdate(revision).catch(() => undefined);
    find("#offline").hidden = news !== undefined;
    if (news === undefined) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    } else if (news) {
      revision = news.revision;
      take(news.update);
    }
  }
}

/**
 * Waits for another revision. Null means that the server has tired of waiting.
 * @param {number} revision
 * @returns {Promise<{ revision: number, update: Update } | null>}
 */
async function fetchUpdate(revision) {
  const response = await fetch(`update?after=${revision}`);
  return response.status === 204 ? null : response.json();
}

/** @type {PictureSource} */
async function fetchPicture(settings) {
  const response = await fetch(`picture?${new URLSearchParams(settings)}`);
  if (!response.ok) throw new Error(await response.text());
  return response.blob();
}

/**
 * @param {(update: Update) => void} take
 * @returns {PictureSource}
 */
function connectToParent(take) {
  /** @type {((png: Blob | null) => void) | undefined} */
  let deliver;
  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    if (data.update) take(data.update);
    if (data.picture !== undefined) deliver?.(data.picture);
  });
  parent.postMessage({ ready: true }, "*");
  return (settings) =>
    new Promise((resolve) => {
      deliver = resolve;
      parent.postMessage({ picture: settings }, "*");
    });
}
