// The variants, each with its settings, its cost and its reason.

import { button, element, fill, find } from "page/dom.js";
import { counted } from "page/numbers.js";
/** @import { Side } from "page/side.js" */

/** @param {[string, boolean][]} setting */
export const flags = (setting) => setting.map(([name, isOn]) => `--set ${name}=${isOn}`).join(" ");

/** @param {Side} side */
export function showVariants(side) {
  const root = find("#variants");
  const hadFocus = root.contains(document.activeElement);
  const { variants } = side.material;
  fill(
    root,
    variants.map(({ settings, reason, cost, instructions, samples, hash, sheet }, at) => {
      const isShown = at === side.variant;
      const open = Object.assign(
        button(isShown ? "Shown" : "Open", () => side.openVariant(at), "action"),
        { ariaPressed: String(isShown) },
      );
      return element(
        "div",
        isShown ? "variant lit" : "variant",
        element(
          "div",
          "title",
          element("h3", "", at ? `Variant ${at}` : "The chosen variant"),
          element("b", "", `cost ${sheet?.after.cost ?? cost}`),
          sheet && open,
        ),
        ...settings.filter((setting) => setting.length).map((setting) => element("p", "code", flags(setting))),
        // The compiler calls the first variant the default, even where `--set` has picked it.
        (at > 0 || variants.length === 1) && element("p", "", reason),
        element(
          "p",
          "dim",
          [counted(instructions, "instruction"), counted(samples, "texture sample"), `hash ${hash}`].join(" · "),
        ),
        !sheet && element("p", "dim", "This page has no room for it. Give these flags to see it."),
      );
    }),
  );
  if (hadFocus) find(".lit button", root).focus();
}
