// Starts Swagger UI. Its own page would do so in an inline script, which the site's policy forbids.
const { schema, csrf } = document.getElementById("api").dataset;
const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.onchange();

SwaggerUIBundle({
  url: schema,
  dom_id: "#api",
  validatorUrl: null,
  defaultModelsExpandDepth: -1,
  // It brings a <main> of its own, and the page has one already.
  onComplete: () => document.getElementById("operations")?.setAttribute("role", "group"),
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = csrf;
    return request;
  },
});
