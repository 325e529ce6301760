// Linked maps of many points, on plain canvases: a page has room for only a few WebGL charts, and SVG is too slow.
// Text is only ever set as text, never parsed as HTML.
const REACH = 1080; // the points lie within ±1000
const NEAR = 8; // pixels, for a hover or a click

function element(tag, className, textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

function isInside([x, y], loop) {
  let inside = false;
  loop.forEach(([ax, ay], index) => {
    const [bx, by] = loop.at(index - 1);
    if (ay > y !== by > y && x < ax + ((bx - ax) * (y - ay)) / (by - ay)) inside = !inside;
  });
  return inside;
}

class MapView {
  constructor(board, map) {
    Object.assign(this, { board, map, zoom: 1, centre: [0, 0], loop: null });
    this.canvas = element("canvas", "");
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", `${map.title}: ${map.caption}`);
    this.tip = Object.assign(element("div", "tip"), { hidden: true });
    const caption = element("figcaption", "");
    caption.append(element("div", "caption", map.caption));
    for (const format of ["PNG", "SVG"]) {
      const button = element("button", "save", format);
      caption.append(Object.assign(button, { title: board.data.saveLabel, onclick: () => this.save(format) }));
    }
    this.figure = element("figure", "");
    this.figure.append(element("div", "title", map.title), this.canvas, caption, this.tip);
    this.listen();
  }

  listen() {
    const { canvas, board } = this;
    const at = (event) => [event.offsetX, event.offsetY];
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      [this.loop, this.tip.hidden] = [[at(event)], true];
    };
    canvas.onpointermove = (event) => (this.loop ? this.extendLoop(at(event)) : this.hover(at(event)));
    canvas.onpointerleave = () => (this.tip.hidden = true);
    canvas.onpointercancel = () => ((this.loop = null), this.draw());
    canvas.onpointerup = (event) => {
      if (!this.loop) return;
      const [loop, [x, y]] = [this.loop, this.loop[0]];
      const isClick = loop.every((corner) => Math.hypot(corner[0] - x, corner[1] - y) < NEAR / 2);
      const chosen = isClick ? this.nearest(at(event)) : this.points().filter((p) => isInside(p.at, loop));
      this.loop = null;
      board.choose(chosen.map((point) => point.place), event.shiftKey);
    };
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const zoom = Math.min(40, Math.max(1, this.zoom * (event.deltaY < 0 ? 1.25 : 0.8)));
      const offset = at(event).map((pixel, axis) => (axis ? -1 : 1) * (2 * pixel / canvas.clientWidth - 1) * REACH);
      const room = REACH * (1 - 1 / zoom);
      this.centre = this.centre.map((c, axis) => Math.min(room, Math.max(-room, c + offset[axis] * (1 / this.zoom - 1 / zoom))));
      this.zoom = zoom;
      this.draw();
    };
  }

  pixel(x, y, side) {
    const scale = (this.zoom * side) / (2 * REACH);
    return [side / 2 + (x - this.centre[0]) * scale, side / 2 - (y - this.centre[1]) * scale];
  }

  points(side = this.canvas.clientWidth) {
    const { x, y } = this.map;
    return x.flatMap((_, place) => (x[place] === null ? [] : [{ place, at: this.pixel(x[place], y[place], side) }]));
  }

  nearest([x, y]) {
    const away = (point) => Math.hypot(point.at[0] - x, point.at[1] - y);
    return this.points().filter((point) => away(point) < NEAR).sort((a, b) => away(a) - away(b)).slice(0, 1);
  }

  hover(at) {
    const [point] = this.nearest(at);
    this.tip.hidden = !point;
    if (!point) return;
    const { numbers, texts, groupOf, groups } = this.board.data;
    this.tip.textContent = `${numbers[point.place]}. ${texts[point.place]}\n${groups.at(groupOf[point.place]).name}`;
    this.tip.style.top = `${this.canvas.offsetTop + at[1] + 16}px`;
  }

  extendLoop([x, y]) {
    const pen = this.canvas.getContext("2d");
    Object.assign(pen, { strokeStyle: this.board.data.loopColour, lineWidth: 2, globalAlpha: 1 });
    pen.stroke(new Path2D(`M${this.loop.at(-1)}L${x},${y}`));
    this.loop.push([x, y]);
  }

  // The same marks make the canvas and the saved pictures.
  marks(side) {
    const { data, lit } = this.board;
    const radius = Math.min(4.5, Math.max(1.2, (0.2 * side * Math.sqrt(this.zoom)) / Math.sqrt(data.texts.length)));
    const dots = this.points(side).map(({ place, at }) => {
      const [colour, isLit] = [data.groups.at(data.groupOf[place]).colour, lit.has(place)];
      return { at, colour, radius: isLit ? radius + 0.8 : radius, opacity: isLit ? 1 : lit.size ? 0.1 : 0.75 };
    });
    const badges = (lit.size ? [] : this.map.badges).map(([group, x, y]) => {
      const { colour, ink } = data.groups[group];
      return { at: this.pixel(x, y, side), colour, ink, radius: 8.5, opacity: 1, text: group + 1 };
    });
    return [...dots.sort((a, b) => a.opacity - b.opacity), ...badges];
  }

  draw() {
    const side = this.canvas.clientWidth;
    this.canvas.width = this.canvas.height = side * devicePixelRatio;
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "600 12px sans-serif", textAlign: "center", lineWidth: 1.5 });
    for (const { at, colour, ink, radius, opacity, text } of this.marks(side)) {
      Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
      pen.beginPath();
      pen.arc(...at, radius, 0, 2 * Math.PI);
      pen.fill();
      if (!text) continue;
      pen.fillStyle = pen.strokeStyle = ink;
      pen.stroke();
      pen.fillText(text, at[0], at[1] + 4);
    }
    this.figure.dataset.lit = this.board.lit.size;
  }

  picture(side) {
    const make = (parent, tag, attributes, textContent = "") => {
      const made = Object.assign(document.createElementNS("http://www.w3.org/2000/svg", tag), { textContent });
      Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
      return parent?.appendChild(made) ?? made;
    };
    const named = this.board.data.groups.slice(0, -1);
    const size = { width: side + 280 * Math.ceil(named.length / 32), height: side + 40 };
    const svg = make(null, "svg", { ...size, "font-family": "sans-serif", "font-size": 13 });
    make(svg, "rect", { ...size, fill: "#fff" });
    make(svg, "text", { x: 10, y: 24, "font-size": 16 }, `${this.map.title} · ${this.map.caption}`);
    const plot = make(svg, "svg", { y: 40, width: side, height: side, "text-anchor": "middle" });
    for (const { at, colour, ink, radius, opacity, text } of this.marks(side)) {
      const [x, y] = at.map((pixel) => Math.round(10 * pixel) / 10);
      make(plot, "circle", { cx: x, cy: y, r: radius.toFixed(1), fill: colour, opacity, stroke: ink ?? "none" });
      if (text) make(plot, "text", { x, y: y + 4.5, fill: ink }, text);
    }
    named.forEach(({ name, colour }, group) => {
      const [x, y] = [side + 16 + 280 * Math.floor(group / 32), 60 + 19 * (group % 32)];
      make(svg, "circle", { cx: x, cy: y - 4, r: 6, fill: colour });
      make(svg, "text", { x: x + 12, y }, `${group + 1}. ${name}`);
    });
    return { size, file: new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }) };
  }

  async save(format) {
    let { size, file } = this.picture(640);
    if (format === "PNG") {
      const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
      await image.decode();
      const canvas = Object.assign(element("canvas", ""), { width: 2 * size.width, height: 2 * size.height });
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      URL.revokeObjectURL(image.src);
      file = await new Promise((done) => canvas.toBlob(done));
    }
    const link = Object.assign(element("a", ""), { href: URL.createObjectURL(file) });
    link.download = `${this.map.file}.${format.toLowerCase()}`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}

class Board {
  constructor(root, data) {
    Object.assign(this, { data, chosen: [], lit: new Set() });
    this.views = data.maps.map((map) => new MapView(this, map));
    const [maps, legend] = [element("div", "maps"), element("div", "legend")];
    maps.style.setProperty("--across", data.across);
    maps.append(...this.views.map((view) => view.figure));
    data.groups.forEach((group, index) => {
      const isRest = index === data.groups.length - 1;
      const members = data.groupOf.flatMap((own, place) => (own === (isRest ? -1 : index) ? [place] : []));
      const [button, badge] = [element("button", ""), element("span", "badge", isRest ? "–" : index + 1)];
      Object.assign(badge.style, { background: group.colour, color: group.ink });
      button.append(badge, element("span", "name", group.name), element("span", "count", members.length));
      button.onclick = (event) => this.choose(members, event.shiftKey);
      if (members.length) legend.append(button);
    });
    root.replaceChildren(maps, legend);
    this.watcher = new ResizeObserver(() => this.light(this.chosen));
    this.watcher.observe(maps);
  }

  light(places) {
    [this.chosen, this.lit] = [places, new Set(places)];
    this.views.forEach((view) => view.draw());
  }

  choose(places, adding) {
    this.light([...new Set([...(adding ? this.chosen : []), ...places])]);
    this.report({ places: this.chosen, sample: this.data.numbers.length, at: Date.now() });
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".crowd");
  if (root.board?.data.signature !== data.signature) {
    root.board?.watcher.disconnect();
    root.board = new Board(root, data);
  }
  root.board.report = (choice) => setStateValue("choice", choice);
  root.board.light(data.selected);
}
