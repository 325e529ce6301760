// One Plotly chart, redrawn in place. Streamlit's own element is rebuilt at every change, and then draws itself twice.
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
const GRID = "rgba(128, 128, 128, 0.25)";

function loaded(src) {
  window.plotlyLoaded ??= new Promise((onload, fail) => {
    const onerror = () => (delete window.plotlyLoaded, fail(new Error(`Could not load ${src}.`)));
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return window.plotlyLoaded;
}

// page.css keeps the labels in the theme's colour, also when the theme changes under a drawn chart.
function template(plot) {
  const style = getComputedStyle(plot);
  const font = { family: style.fontFamily, color: style.color, size: 12 };
  const axis = { gridcolor: GRID, zerolinecolor: GRID, linecolor: GRID, title: { font: { size: 13 } } };
  const hoverlabel = { bgcolor: style.getPropertyValue("--st-background-color"), bordercolor: "#888", font };
  const clear = "rgba(0, 0, 0, 0)";
  return { layout: { font, hoverlabel, xaxis: axis, yaxis: axis, paper_bgcolor: clear, plot_bgcolor: clear } };
}

function draw(plot) {
  const width = plot.parentElement?.clientWidth;
  if (!width || !window.Plotly || (plot.shown === plot.wanted && plot.width === width)) return;
  const [{ data, layout }, isNew] = [JSON.parse(plot.wanted), !plot.shown];
  [plot.shown, plot.width] = [plot.wanted, width];
  window.Plotly.react(plot, data, { ...layout, width, template: template(plot) }, CONFIG);
  if (isNew) plot.on("plotly_click", ({ points: [point] }) => point.customdata && plot.report?.(point.customdata));
  plot.parentElement.removeAttribute("aria-busy");
}

export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".se-chart");
  if (!data.figure) return void loaded(data.script);
  const plot = frame.firstElementChild;
  plot.wanted = data.figure;
  plot.report = data.clickable ? (numbers) => setTriggerValue("clicked", numbers) : null;
  frame.setAttribute("aria-label", data.description);
  if (plot.shown !== plot.wanted) frame.setAttribute("aria-busy", "true");
  if (!plot.watcher) (plot.watcher = new ResizeObserver(() => requestAnimationFrame(() => draw(plot)))).observe(frame);
  loaded(data.script).then(() => draw(plot));
  return () => setTimeout(() => plot.isConnected || (plot.watcher.disconnect(), window.Plotly?.purge(plot)));
}
