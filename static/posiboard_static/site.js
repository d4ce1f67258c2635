// What every page has: deadlines in the reader's own time, tabs that scroll, errors in view, and buttons that copy.
function showLocalTimes() {
  for (const element of document.querySelectorAll("[data-local-time]")) {
    const moment = new Date(element.dataset.localTime);
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    // Swedish writes dates as ISO 8601 does, like the times beside this one.
    element.textContent = `${moment.toLocaleString("sv")} your time (${zone})`;
  }
}

showLocalTimes();
document.addEventListener("htmx:afterSettle", showLocalTimes);

for (const current of document.querySelectorAll("nav [aria-current]")) {
  const bar = current.closest("nav");
  bar.scrollLeft = current.offsetLeft - (bar.clientWidth - current.offsetWidth) / 2;
}

// A refused form comes back as a new page, and may be far down it.
document.querySelector(".errorlist, form [role=alert]")?.scrollIntoView({ block: "center" });

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  await navigator.clipboard?.writeText(source.textContent.trim());
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
});
