// What pages/ui/charts.py and handout.js call. `place` is an element of the class `se-picture`.
window.sentembPictures = {
  loadPlotly,

  // A page sends bytes: a line of JSON with the picture's `kind` and the rest of `sent`, and then the picture.
  receive(place, bytes, plotly, report) {
    const end = bytes.indexOf(10), decoder = new TextDecoder();
    const { kind, reports, ...about } = JSON.parse(decoder.decode(bytes.subarray(0, end)));
    const sent = { ...about, plotly, [kind]: decoder.decode(bytes.subarray(end + 1)) };
    this.show(place, sent, reports && ((value) => report(kind, value)));
  },

  // `sent` holds the `language`, the picture's `key` if it has one, and one of the three kinds of picture as JSON.
  // `report` is called with what the reader chooses.
  show(place, sent, report) {
    const { key, language } = sent;
    if (sent.illustration) return IllustrationPicture.at(place, key).update(sent.illustration, language, report);
    if (sent.maps) return LinkedMaps.at(place).update(sent.maps, language, sent.selected, report);
    const chart = ChartPicture.at(place, key);
    chart.update(sent.figure, language, report);
    if (!chart.isReady()) loadPlotly(sent.plotly).then(() => chart.fit());
  },
};
