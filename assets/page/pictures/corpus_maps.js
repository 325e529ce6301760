// Draws linked maps of many points on plain canvases, since a page can hold only a few WebGL charts and SVG is too slow.
// sentemb_core/figures/corpus/linked_maps.py makes the data. A point's `id` is its position in the sample.
// corpus_points.js has the loops over all the points. The last of `data.groups` holds the points of no group, group -1.
const MAP_REACH = 1000; // the points lie within this distance of the middle, along each axis
const MAP_MARGIN = 18; // pixels between the outermost points and the edge
const NEAR_PIXELS = 10; // a hover or a click finds a point within this distance
const MOST_LISTED_GROUPS = 24; // the legend shows the others on request
const MOST_DOTS = 20_000; // more points than this in view are drawn as pixels, and the keyboard visits only so many
const ZOOM_KEYS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

// One method's map, on which the user points, clicks, draws a lasso and zooms.
class MapPicture extends Picture {
  isSquare = true;

  constructor(linked) {
    super("se-map");
    Object.assign(this, { linked, zoom: 1, centre: [0, 0], lasso: null });
    this.canvas = htmlElement("canvas");
    this.stage.append(this.canvas);
    this.pointer = new Pointer(this.stage);
    this.cursor = new KeyboardCursor(this, this.canvas);
    this.name = htmlElement("div", { class: "se-map-name" });
    this.moveTo(htmlElement("div", { class: "se-picture", role: "figure" }));
    this.figure = htmlElement("figure", { role: "none" }, this.name, this.place);
    this.listen();
  }

  update(map, language) {
    const isSame = map.x.length === this.map?.x.length && map.x.every((value, id) => Object.is(value, this.map.x[id]));
    if (!isSame) Object.assign(this, { zoom: 1, centre: [0, 0] });
    this.map = map;
    this.extent = [map.x, map.y].map((values) => values.reduce((most, value) => Math.max(most, Math.abs(value) || 0), MAP_REACH / 4));
    this.name.replaceChildren(map.name, htmlElement("span", { class: "se-map-caption" }, map.projection));
    this.name.title = `${map.name} · ${map.projection}`;
    this.cursor.describe(map.caption.description, TEXTS[language].keys_map);
    const legend = this.linked.legend().map(({ name, colour }) => ({ mark: "", colour, text: name }));
    this.refresh({ ...map.caption, legend: legend.slice(0, MOST_LISTED_GROUPS) }, language);
  }

  listen() {
    const { canvas, linked } = this;
    const at = (event) => [event.offsetX / this.scale, event.offsetY / this.scale];
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      this.lasso = [at(event)];
      this.showTip(null);
    };
    canvas.onpointermove = (event) => (this.lasso ? this.extendLasso(at(event)) : this.showTip(this.nearest(at(event))));
    canvas.onpointerleave = (event) => event.pointerType === "touch" || this.showTip(null);
    canvas.onpointercancel = () => {
      this.lasso = null;
      this.paint();
    };
    canvas.onpointerup = (event) => {
      if (!this.lasso) return;
      const [lasso, [x, y]] = [this.lasso, this.lasso[0]];
      const isClick = lasso.every((corner) => Math.hypot(corner[0] - x, corner[1] - y) < NEAR_PIXELS / 2);
      const clicked = isClick && this.nearest(at(event));
      const chosen = isClick ? (clicked ? [clicked.id] : []) : this.pixels().inside(lasso);
      this.lasso = null;
      if (isClick) this.showTip(clicked); // a finger cannot hover
      this.cursor.id = chosen[0] ?? this.cursor.id;
      linked.select(chosen, event.shiftKey);
    };
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoomAround(at(event), event.deltaY < 0 ? 1.25 : 0.8);
    };
    canvas.addEventListener("keydown", (event) => {
      if (!(event.key in ZOOM_KEYS) || event.ctrlKey || event.metaKey) return;
      this.zoomAround(this.cursor.current(this.targets())?.at ?? [0, 0], ZOOM_KEYS[event.key]);
      this.cursor.show();
    });
  }

  // Pixels for each unit of the map's coordinates, on a canvas of this size. Both axes have the same scale.
  unit([width, height] = this.size) {
    return this.zoom * Math.min((width / 2 - MAP_MARGIN) / this.extent[0], (height / 2 - MAP_MARGIN) / this.extent[1]);
  }

  pixel(x, y, size = this.size, unit = this.unit(size)) {
    return [size[0] / 2 + (x - this.centre[0]) * unit, size[1] / 2 - (y - this.centre[1]) * unit];
  }

  // The spot at `pixel` stays where it is, as far as the map's edges allow.
  zoomAround(pixel, factor) {
    const before = this.unit();
    this.showTip(null);
    this.zoom = Math.min(this.map.x.length > MOST_DOTS ? 300 : 40, Math.max(1, this.zoom * factor));
    const offset = [pixel[0] - this.size[0] / 2, this.size[1] / 2 - pixel[1]];
    this.moveCentre(this.centre.map((value, axis) => value + offset[axis] * (1 / before - 1 / this.unit())));
  }

  moveCentre(centre) {
    const limits = this.extent.map((extent) => extent * (1 - 1 / this.zoom));
    this.centre = centre.map((value, axis) => Math.min(limits[axis], Math.max(-limits[axis], value)));
    this.paint();
  }

  pixels(size = this.size) {
    const unit = this.unit(size);
    return new PointPixels(this.map, this.pixel(0, 0, size, unit), unit, size);
  }

  // Of very many points, the keyboard visits an even share of those in view, and the one that it is on.
  targets() {
    const [pixels, { id }] = [this.pixels(), this.cursor];
    if (this.map.x.length <= MOST_DOTS) return pixels.points(pixels.drawn());
    const ids = thinned(pixels.inView(), MOST_DOTS);
    return pixels.points(id === null || ids.includes(id) || !Number.isFinite(this.map.x[id]) ? ids : [id, ...ids]);
  }

  firstTarget(targets) {
    return targets.find(({ id }) => this.linked.selected.has(id)) ?? targets[0];
  }

  nearest(pixel) {
    return this.pixels().nearest(pixel, NEAR_PIXELS);
  }

  pointAt(point) {
    if (!point) return this.showTip(null);
    const { id } = point;
    if (point.at.some((pixel, axis) => pixel < 0 || pixel > this.size[axis])) this.moveCentre([this.map.x[id], this.map.y[id]]);
    const at = this.pixel(this.map.x[id], this.map.y[id]);
    this.pointer.showRing(at, this.scale);
    this.showTip({ id, at }, true);
  }

  choose({ id }, event) {
    this.linked.select([id], event.shiftKey);
    this.announce(fillText(this.texts.selected, { count: this.linked.selected.size }));
  }

  // The text may have to be fetched, and by then the pointer may be on another point.
  showTip(point, isAnnounced = false) {
    this.pointed = point;
    if (!point) return this.pointer.hide();
    const { groupOf, groups } = this.linked.data;
    this.linked.withText(point.id, (text) => {
      if (this.pointed !== point) return;
      this.pointer.showTip(`${text}\n${groups.at(groupOf[point.id]).name}`, point.at, this.scale);
      if (isAnnounced) this.announce(this.pointer.tip.textContent);
    });
  }

  extendLasso([x, y]) {
    const context = this.canvas.getContext("2d");
    Object.assign(context, { strokeStyle: COLOURS.focus, lineWidth: 2, globalAlpha: 1 });
    context.stroke(new Path2D(`M${this.lasso.at(-1)}L${x},${y}`));
    this.lasso.push([x, y]);
  }

  // Returns the dots and the groups' names, for the canvas and for a file alike. Selected points come last.
  // Too many points for dots come as an `image`.
  marks(size) {
    const { data, selected } = this.linked;
    const [side, pixels] = [Math.min(...size), this.pixels(size)];
    const inView = pixels.inView();
    const image = inView.length > MOST_DOTS && pixels.image(inView, data, selected);
    const points = pixels.points(thinned(inView, MOST_DOTS));
    const crowd = Math.min(data.count / this.zoom, data.count > MOST_DOTS ? 2 * inView.length : Infinity);
    const radius = Math.min(4, Math.max(1.2, (0.15 * side) / Math.sqrt(crowd)));
    const dots = (image ? [] : points).map(({ id, at }) => {
      const [colour, isSelected] = [data.groups.at(data.groupOf[id]).colour, selected.has(id)];
      return { at, colour, radius: isSelected ? radius + 0.8 : radius, opacity: isSelected ? 1 : selected.size ? 0.12 : 0.8 };
    });
    const fontSize = this.map.anchors.length > 10 || side < 330 ? 12 : 14;
    const wanted = this.map.anchors.map(([group, x, y]) => {
      const { name, colour } = data.groups[group];
      return { text: fitText(name, 0.36 * size[0], fontSize, 600), colour, anchor: this.pixel(x, y, size) };
    });
    // A line in the group's colour runs under the name, and on to the middle of the group.
    const names = placeNames(wanted, points, ...size, fontSize).map(({ text, colour, anchor: [x, y], box }) => {
      const [left, right, under] = [box.left + 3, box.right - 3, box.bottom - 1];
      const start = [Math.min(right, Math.max(left, x)), y < box.top ? box.top : under];
      const isOver = x > box.left && x < box.right && y > box.top && y < box.bottom;
      const lines = { underline: `M${left},${under}H${right}`, leader: isOver ? "" : `M${start}L${x},${y}` };
      return { text, colour, at: [left, (box.top + box.bottom) / 2 - 1], ...lines };
    });
    return { dots: dots.sort((a, b) => a.opacity - b.opacity), image, names, fontSize };
  }

  draw(room) {
    const tallest = this.isPrinted ? 400 : Math.max(300, (this.linked.data.across > 1 ? 0.56 : 0.8) * innerHeight);
    const height = Math.floor(Math.min(room.width, room.height ?? tallest));
    this.scale = room.isEnlarged ? Math.max(1, Math.min(mostEnlargement(), height / 420)) : 1;
    this.size = [room.width / this.scale, height / this.scale];
    this.stage.style.width = room.isEnlarged ? `${room.width}px` : "";
    this.canvas.style.height = `${height}px`;
    this.paint();
    this.cursor.show();
  }

  paint() {
    if (!this.size) return;
    const { canvas, size } = this;
    const density = this.scale * Math.max(devicePixelRatio, this.isPrinted ? 3 : 1);
    Object.assign(canvas, { width: Math.round(size[0] * density), height: Math.round(size[1] * density) });
    const { color, fontFamily } = getComputedStyle(canvas);
    textRuler.family = fontFamily;
    const { dots, image, names, fontSize } = this.marks(size);
    const context = canvas.getContext("2d");
    context.scale(density, density);
    if (image) Object.assign(context, { imageSmoothingEnabled: false }).drawImage(image, 0, 0);
    for (const { at, colour, radius, opacity } of dots) {
      Object.assign(context, { fillStyle: colour, globalAlpha: opacity });
      context.beginPath();
      context.arc(...at, radius, 0, 2 * Math.PI);
      context.fill();
    }
    const halo = inkOn(color) === "#fff" ? "rgba(255, 255, 255, 0.85)" : "rgba(14, 17, 23, 0.85)";
    Object.assign(context, { globalAlpha: 1, fillStyle: color, font: `600 ${fontSize}px ${fontFamily}`, lineJoin: "round" });
    for (const { colour, underline, leader } of names) {
      Object.assign(context, { strokeStyle: colour, lineWidth: 1 }).stroke(new Path2D(leader));
      Object.assign(context, { lineWidth: 2 }).stroke(new Path2D(underline));
    }
    for (const { text, at: [x, y] } of names) {
      Object.assign(context, { strokeStyle: halo, lineWidth: 3 }).strokeText(text, x, y + 0.35 * fontSize);
      context.fillText(text, x, y + 0.35 * fontSize);
    }
    Object.assign(this.figure.dataset, { lit: this.linked.selected.size, named: names.length });
  }

  drawForFile() {
    textRuler.family = FILE.font;
    const { dots, image, names, fontSize } = this.marks([ROOMY_WIDTH, ROOMY_WIDTH]);
    const type = { "font-size": fontSize, "font-weight": 600, stroke: FILE.paper, "stroke-width": 3, "paint-order": "stroke" };
    return svgPicture(ROOMY_WIDTH, ROOMY_WIDTH,
      svgElement("rect", { width: ROOMY_WIDTH, height: ROOMY_WIDTH, fill: "none", stroke: RULE }),
      image ? [svgElement("image", { width: ROOMY_WIDTH, height: ROOMY_WIDTH, href: image.toDataURL() })] : [],
      dots.map(({ at: [x, y], colour, radius, opacity }) =>
        svgElement("circle", { cx: x.toFixed(1), cy: y.toFixed(1), r: radius.toFixed(1), fill: colour, opacity })),
      names.map(({ colour, underline, leader }) => svgElement("path", { d: underline + leader, stroke: colour, "stroke-width": 1.5, fill: "none" })),
      names.map(({ text, at }) => svgText(...at, text, { ...type, "stroke-linejoin": "round" })));
  }

  legendElement() {
    return this.linked.legendButtons();
  }
}

// All the maps and their legend. A selection on any of them shows on every map.
class LinkedMaps {
  constructor(place) {
    Object.assign(this, { place, selected: new PointSet(0), views: new Map() });
    this.grid = htmlElement("div", { class: "se-maps" });
    Object.assign(place, { role: null, ariaBusy: null, className: "se-linked-maps" }).replaceChildren(htmlElement("div"), this.grid);
    // A canvas does not follow the theme by itself. A change of the text's colour starts this transition.
    place.style.transition = "color 1ms";
    place.ontransitionend = (event) => event.target === place && this.highlight(this.selected);
  }

  static at(place) {
    return (place.linked ??= new LinkedMaps(place));
  }

  // A method keeps its map, so that the zoom, the keyboard's focus and an enlarged view outlast new data.
  update(json, language, selected, report) {
    Object.assign(this, { report, selectedBits: selected ?? "" });
    if (json === this.json && language === this.language) return this.data?.json === json && this.followSelection();
    Object.assign(this, { json, language });
    const data = { ...JSON.parse(json), json };
    if (!data.address) return this.show(withTypedPoints(data));
    const isWanted = () => json === this.json && this.place.isConnected;
    const load = () => withFetchedPoints(data).then((fetched) => json === this.json && this.show(fetched), retry);
    const retry = () => setTimeout(() => isWanted() && load(), 2000);
    load();
  }

  followSelection() {
    const sent = this.sentSelection();
    if (!sent.equals(this.selected)) this.highlight(sent);
  }

  sentSelection() {
    return PointSet.fromBits(this.selectedBits, this.data.count);
  }

  show(data) {
    const { language } = Object.assign(this, { data });
    this.selected = this.sentSelection();
    this.groupSizes = data.groups.map(() => 0);
    for (const group of data.groupOf) this.groupSizes[group < 0 ? data.groups.length - 1 : group]++;
    const { maps, across } = this.data;
    const keys = maps.map(({ name }, index) => `${index} ${name}`);
    this.views = new Map(keys.map((key) => [key, this.views.get(key) ?? new MapPicture(this)]));
    const figures = [...this.views.values()].map((view) => view.figure);
    if (figures.length !== this.grid.children.length || figures.some((figure, index) => figure !== this.grid.children[index])) {
      this.grid.replaceChildren(...figures);
    }
    this.grid.style.setProperty("--across", across);
    const groups = JSON.stringify([this.data.groups, this.groupSizes, language]);
    if (groups !== this.listedGroups) this.place.firstChild.replaceWith(this.legendButtons());
    this.listedGroups = groups;
    keys.forEach((key, index) => this.views.get(key).update(maps[index], language));
  }

  // Calls `use` with a point's text: at once if the page has it, or else once the pointer has rested and it has come.
  withText(id, use) {
    const { texts, address } = this.data;
    if (texts) return use(texts[id]);
    clearTimeout(this.resting);
    this.resting = setTimeout(() => fetch(`${address}?point=${id}`).then((answer) => answer.ok && answer.text().then(use), () => {}), 30);
  }

  // The groups that have points, each with its `size` and its `number` in `groupOf`.
  legend() {
    const last = this.data.groups.length - 1;
    return this.data.groups.map((group, index) => ({ ...group, size: this.groupSizes[index], number: index < last ? index : -1 })).filter(({ size }) => size);
  }

  legendButtons() {
    const texts = TEXTS[this.language];
    const buttons = this.legend().map(({ name, colour, size, number }) =>
      htmlElement("button", { type: "button", onclick: (event) => this.select(idsWhere(this.data.count, (id) => this.data.groupOf[id] === number), event.shiftKey) },
        htmlElement("span", { class: "se-mark", style: `background: ${colour}` }),
        htmlElement("span", { class: "se-group-name" }, name), " ",
        htmlElement("span", { class: "se-group-size" }, size.toLocaleString("en"))));
    const rest = buttons.splice(MOST_LISTED_GROUPS);
    const showRest = ({ target }) => {
      target.replaceWith(...rest);
      rest[0].focus();
    };
    const more = htmlElement("button", { type: "button", class: "se-more-groups", onclick: showRest }, fillText(texts.more_groups, { count: rest.length }));
    return htmlElement("div", { class: "se-groups", role: "group", "aria-label": texts.legend }, buttons, rest.length > 0 && more);
  }

  highlight(selected) {
    this.selected = selected;
    this.views.forEach((view) => view.paint());
  }

  select(ids, isAdding) {
    this.highlight((isAdding ? this.selected : new PointSet(this.data.count)).add(ids));
    // The time makes each report differ from the last, or Streamlit would ignore a repeated selection.
    this.report?.({ bits: this.selected.toBits(), sampleSize: this.data.count, time: Date.now() });
  }
}
