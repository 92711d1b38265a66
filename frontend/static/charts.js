// Draws the figures that the server put into the page.
const CONFIG = { responsive: true, displayModeBar: false, showSendToCloud: false, showTips: false };
const COLOURED = /^(color|colorscale|family|.*color)$/;
const figures = new WeakMap();
let plotly;

function loadPlotly() {
  if (globalThis.Plotly) return;
  plotly ??= new Promise((resolve, reject) => {
    const src = document.querySelector("main").dataset.plotly;
    document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror: reject }));
  });
  return plotly;
}

// Only colours and fonts are filled in: a system may be named "var(--ink)" too.
function themed(json) {
  const theme = getComputedStyle(document.documentElement);
  const fill = (value) => {
    if (Array.isArray(value)) return value.map(fill);
    const variable = typeof value === "string" && value.match(/^var\((--[\w-]+)\)$/);
    return variable ? theme.getPropertyValue(variable[1]).trim() : value;
  };
  return JSON.parse(json, (key, value) => (COLOURED.test(key) ? fill(value) : value));
}

export async function drawCharts() {
  for (const chart of document.querySelectorAll(".chart")) {
    const isNew = !figures.has(chart);
    if (isNew) figures.set(chart, chart.querySelector("script").textContent);
    await loadPlotly();
    const { data, layout } = themed(figures.get(chart));
    await Plotly.react(chart, data, layout, CONFIG);
    if (isNew) chart.on("plotly_click", ({ points }) => points[0].customdata && location.assign(points[0].customdata));
    chart.dataset.drawn = "";
  }
}

export function releaseCharts() {
  for (const chart of document.querySelectorAll(".chart[data-drawn]")) Plotly.purge(chart);
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
