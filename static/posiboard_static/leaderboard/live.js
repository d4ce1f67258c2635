// htmx asks for #board every few seconds. This leaves it alone unless it has changed, and keeps its scroll position.
(() => {
  let scrolled = {};
  const scroller = () => document.querySelector("#board .table");

  document.addEventListener("htmx:beforeRequest", (event) => {
    if (event.target.id === "board" && document.hidden) event.preventDefault();
  });

  document.addEventListener("htmx:beforeSwap", ({ target, detail }) => {
    if (target.id !== "board" || !detail.shouldSwap) return;
    const [, digest, state] = detail.serverResponse.match(/id="board" data-digest="(\w+)" data-state="([^"]*)"/) ?? [];
    // A reveal, a deadline or a first result also changes the page around the board.
    if (state && state !== target.dataset.state) location.reload();
    detail.shouldSwap = state === target.dataset.state && digest !== target.dataset.digest;
    scrolled = { left: scroller()?.scrollLeft, top: scroller()?.scrollTop };
    // Holds the page's length while the new figures are drawn.
    if (detail.shouldSwap) document.body.style.minHeight = `${document.body.offsetHeight}px`;
  });

  document.addEventListener("htmx:afterSwap", () => scroller()?.scrollTo(scrolled));
})();
