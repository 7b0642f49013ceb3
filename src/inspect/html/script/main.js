// Takes each update, and keeps the bar and the panes in step with the side that was used last.

import { lightCode, showCode } from "page/code-panes.js";
import { showDetails } from "page/details.js";
import { choice, find } from "page/dom.js";
import { connect } from "page/host.js";
import { lightLists, showFindings, showLists } from "page/list-panes.js";
import { counted } from "page/numbers.js";
import { openTab, startPanels } from "page/panels.js";
import { lightParameters, showParameters } from "page/parameters.js";
import { livePicture, showStoredPicture } from "page/picture.js";
import { showProblems } from "page/problems.js";
import { startSearch } from "page/search.js";
import { targetOf } from "page/selection.js";
import { Side } from "page/side.js";
import { flags, showVariants } from "page/variants.js";

/** @type {Side[]} One material, or the two of a diff. */
let sides = [];
/** @type {Side | undefined} The one that the panes are about. */
let active;
/** @type {Sheet | undefined} What the panes hold. */
let filled;
let revision = 0;

const pictureSource = connect(take);
const requestPicture = pictureSource && livePicture(pictureSource);

const showStage = choice("#stage", (stage) => eachSide((side) => side.showStage(/** @type {Stage} */ (stage))));
const showFolds = choice("#folds", (level) => eachSide((side) => side.foldAll(level === "nodes")));
choice("#colour", (colour) => {
  document.body.dataset.colour = colour;
  if (colour !== "cost") return;
  openTab("cost");
  sides.forEach((side) => side.showCostliest());
});
addEventListener("keydown", ({ key }) => key === "Escape" && eachSide((side) => side.select(undefined)));
startPanels();
startSearch(() => active);
openTab(pictureSource ? "material" : "code");

/**
 * Changes every side. The active one goes last, and so stays active.
 * @param {(side: Side) => void} change
 */
function eachSide(change) {
  sides.toSorted((a, b) => Number(a === active) - Number(b === active)).forEach(change);
}

/** @param {Update} update */
function take({ materials, comparison, problems }) {
  if (sides.length) materials.forEach((material, at) => sides[at].update(material));
  else sides = materials.map((material) => new Side(material, activate));
  if (sides.length) {
    sides[0].view.sheet.id = "sheet";
    activate(sides[0], false);
  }
  if (comparison) compare(comparison);
  showProblems(problems, sides.length > 0);
  document.body.dataset.revision = String(++revision);
}

/** @param {Comparison} comparison */
function compare(comparison) {
  sides.forEach((side, at) => {
    side.partings = comparison.findings.flatMap(({ places }) => places[at] ?? []);
    side.view.refit();
    find(".side", side.element).textContent = `${"AB"[at]}: ${side.material.files.at(0)?.name ?? side.material.name}`;
    side.element.ariaLabel = `Graph ${"AB"[at]}`;
    side.element.onpointerdown = () => activate(side);
    side.view.viewport.onfocus = () => activate(side);
  });
  eachSide(showStoredPicture);
  find("#tab-differences").hidden = false;
  openTab("differences");
  showFindings(comparison, (places) =>
    eachSide((side) => {
      const place = places[sides.indexOf(side)];
      if (side.variant) side.openVariant(0);
      side.select(place ? targetOf(side.sheet, "after", place.row, place.user ?? undefined) : undefined);
    }),
  );
}

/**
 * @param {Side} side
 * @param {boolean} scrolls Whether the panes move to the selection.
 */
function activate(side, scrolls = true) {
  active = side;
  for (const own of sides) own.element.classList.toggle("active", own === side && sides.length > 1);
  if (filled !== side.sheet) fillPanes(side);
  showStage(side.stage);
  showFolds(side.cards.folds.foldsAll ? "nodes" : "calls");
  showDetails(side);
  lightCode(side, scrolls);
  lightLists(side, scrolls);
  lightParameters(side, scrolls);
}

/** @param {Side} side */
function fillPanes(side) {
  const { name, absentImages, variants } = side.material;
  const { before, after } = (filled = side.sheet);
  document.title = `${name} · matdag`;
  find("#name").textContent = name;
  find("#summary").textContent = [
    `${before.nodes.length.toLocaleString("en")} → ${counted(after.nodes.length, "node")}`,
    `cost ${before.cost} → ${after.cost} per pixel`,
    flags(variants[side.variant].settings[0]).replaceAll("--set ", ""),
  ]
    .filter(Boolean)
    .join(" · ");
  find("#absent").textContent = absentImages
    ? `${counted(absentImages, "image")} absent: pictures show the fallback`
    : "";
  showCode(side);
  showLists(side);
  showVariants(side);
  showParameters(side, requestPicture && (() => requestPicture(side)));
  if (requestPicture) requestPicture(side);
  else showStoredPicture(side);
}
