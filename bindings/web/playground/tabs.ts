// The tabs of the results.

const tabs = [...document.querySelectorAll<HTMLButtonElement>("[role=tab]")];

export function onTabChange(listener: () => void): void {
  const open = (chosen: HTMLButtonElement) => {
    for (const tab of tabs) {
      tab.ariaSelected = String(tab === chosen);
      document.getElementById(tab.getAttribute("aria-controls") ?? "")?.toggleAttribute("hidden", tab !== chosen);
    }
    listener();
  };
  tabs.forEach((tab) => tab.addEventListener("click", () => open(tab)));
}
