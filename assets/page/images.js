// Saves a chart as a picture: dark on white whatever the theme, and with a title, as it will stand alone.
async function save({ chart, title, name }, format) {
  const plot = document.querySelector(`.st-key-${CSS.escape(chart)} .js-plotly-plot`);
  const { template, ...shown } = structuredClone(plot.layout);
  const layout = {
    ...shown,
    paper_bgcolor: "#fff",
    plot_bgcolor: "#fff",
    font: { color: "#14181d" },
    title: { text: title, font: { size: 15 }, x: 0.02, y: 1, yanchor: "top", pad: { t: 10 } },
    margin: { ...shown.margin, t: (shown.margin?.t ?? 0) + 64, l: (shown.margin?.l ?? 0) + 8 },
  };
  const width = Math.max(560, plot.clientWidth);
  const height = Math.round((plot.clientHeight * width) / plot.clientWidth) + 64;
  const data = structuredClone(plot.data).map((trace) => (trace.type === "scattergl" ? { ...trace, type: "scatter" } : trace));
  await window.Plotly.downloadImage({ data, layout }, { format, width, height, scale: format === "png" ? 2 : 1, filename: name });
}

export default function ({ data, parentElement }) {
  parentElement.querySelector("span").textContent = data.label;
  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = () => save(data, button.textContent.toLowerCase());
  }
}
