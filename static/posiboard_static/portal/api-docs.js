// Starts Swagger UI. Its own page would do so in an inline script, which the site's policy forbids.
const { schema, csrf } = document.getElementById("api").dataset;
const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.onchange();

// Its own layout brings a title and a <main>, and the page has both already.
function requestsOnly({ React }) {
  const RequestsOnly = ({ getComponent, specSelectors }) => {
    const parts = specSelectors.specStr() ? ["SvgAssets", "AuthorizeBtnContainer", "operations"] : [];
    const children = parts.map((name) => React.createElement(getComponent(name, name !== "SvgAssets")));
    return React.createElement("div", { className: "swagger-ui" }, ...children);
  };
  return { components: { RequestsOnly } };
}

SwaggerUIBundle({
  url: schema,
  dom_id: "#api",
  validatorUrl: null,
  plugins: [requestsOnly],
  layout: "RequestsOnly",
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = csrf;
    return request;
  },
});
