for (const figure of document.querySelectorAll("figure")) {
  const chart = figure.querySelector(".chart");
  const { data, layout } = JSON.parse(chart.dataset.figure);
  layout.font = { family: "system-ui, sans-serif", size: 13, color: "#1c2733" };
  layout.paper_bgcolor = "#fff"; // a saved figure may be opened on a dark background
  const height = layout.height;
  chart.style.height = `${height}px`; // Plotly forgets it on a resize
  Plotly.newPlot(chart, data, layout, { displayModeBar: false, showSendToCloud: false, responsive: true });

  // At one width, whatever the screen's.
  const file = { format: "svg", filename: figure.id, width: 900, height };
  figure.querySelector(".save").addEventListener("click", () => Plotly.downloadImage(chart, file));

  // A chart in a closed fold may have had no width to fit.
  const fold = figure.closest("details");
  fold?.addEventListener("toggle", () => fold.open && Plotly.Plots.resize(chart));
}

addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details:not([open])")) {
    fold.open = true;
    addEventListener("afterprint", () => (fold.open = false), { once: true });
  }
});
