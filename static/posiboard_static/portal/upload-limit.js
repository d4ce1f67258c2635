// Says that a file is too large as soon as it is chosen, and not after it has been sent.
document.addEventListener("change", ({ target }) => {
  const limit = Number(target.dataset.limit);
  if (!limit) return;
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > limit ? `The upload is over the limit of ${Math.round(limit / 1e6)} MB.` : "");
  target.reportValidity();
});
