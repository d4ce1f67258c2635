// The organizers' pages: progress for uploads, and the reader's own zone for deadlines.
(() => {
  const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  for (const select of document.querySelectorAll("select[data-zones]")) {
    if (![...select.options].some(({ value }) => value === ownZone) || ownZone === "UTC") continue;
    select.querySelector("optgroup").before(new Option(`Your local time (${ownZone})`, ownZone));
  }

  function onUpload(type, handle) {
    document.addEventListener(type, ({ detail, target }) => {
      const form = (detail.requestConfig?.elt ?? target).closest?.("[data-upload]");
      if (form) handle(form.querySelector(".sending"), detail);
    });
  }

  function tell(sending, text, share) {
    sending.hidden = false;
    sending.querySelector("p").textContent = text;
    const bar = sending.querySelector("progress");
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
  }

  const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

  onUpload("htmx:beforeSend", (sending, { xhr }) => {
    tell(sending, "Sending…", 0);
    xhr.upload.addEventListener("progress", ({ loaded, total }) => {
      if (loaded < total) tell(sending, `Sent ${megabytes(loaded)} of ${megabytes(total)} MB`, loaded / total);
      else tell(sending, "Sent. The site is checking it…");
    });
  });
  onUpload("htmx:sendError", (sending) => {
    tell(sending, "The upload broke off. Check your connection and that it is within the limit, then send it again.", 0);
  });
  // A refusal is a whole page, whose text goes under the bar so that the chosen files stay chosen.
  onUpload("htmx:responseError", (sending, { xhr }) => {
    const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
    const causes = [...page.querySelectorAll("main p:not(:has(a))")].map((cause) => cause.textContent);
    tell(sending, causes.join(" ") || `The site refused the upload, with status ${xhr.status}.`, 0);
  });
  document.addEventListener("htmx:afterSettle", ({ detail }) => {
    if (detail.requestConfig?.verb === "post") document.querySelector(".errorlist")?.scrollIntoView({ block: "center" });
  });
})();
