// The live page, fed by the document around it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { fixture, html, visit, written } from "./harness.js";

test("a sandboxed frame takes updates from its parent, and asks it for pictures", async (t) => {
  const dumped = readFileSync(new URL(await html("dump", fixture("layers.json"))), "utf8");
  const live = dumped.replace('data-host="none"', 'data-host="parent"');
  const [, update] = /type="application\/json">(.*?)<\/script>/.exec(dumped) ?? [];
  const parent = `<body data-revision><iframe sandbox="allow-scripts" width="1300" height="700"></iframe><script>
    const frame = document.querySelector("iframe");
    onmessage = ({ data }) => {
      if (data.picture) document.title = JSON.stringify(data.picture);
      frame.contentWindow.postMessage(data.ready ? { update: ${update} } : { picture: null }, "*");
    };
    frame.srcdoc = ${JSON.stringify(live).replaceAll("<", "\\u003c")};
  </script>`;
  const page = await visit(t, pathToFileURL(written("parent.html", parent)).href);
  await page.waitForFunction(() => document.title === "{}");
  const frame = (await (await page.$("iframe"))?.contentFrame()) ?? assert.fail();
  await frame.focus("#parameters [name=coat]");
  await page.keyboard.press("Home");
  await frame.$eval("input[name=paint]", (picker) => {
    picker.value = "#ff8000";
    picker.dispatchEvent(new Event("input"));
  });
  await page.waitForFunction(() => document.title.includes("paint"));
  // 128 of 255 in sRGB is 0.2159 of the light.
  assert.deepEqual(JSON.parse(await page.title()), { coat: "0", paint: "1,0.2159,0" });
});
