// The loops over all the points of a corpus's map, which may be a million. They use typed arrays, and no object for each.
// A position is NaN if its sentence is not on the map. `packed_points` in linked_maps.py writes what is fetched.
const PACKED_STEPS = 32;
const NOT_DRAWN = -(2 ** 15);

function withTypedPoints(data) {
  for (const map of data.maps) {
    for (const axis of "xy") map[axis] = Float32Array.from(map[axis], (value) => value ?? NaN);
  }
  return data;
}

async function withFetchedPoints(data) {
  const answer = await fetch(data.address);
  if (!answer.ok) throw new Error(answer.statusText);
  const [numbers, { count }] = [new Int16Array(await answer.arrayBuffer()), data];
  const column = (index) => numbers.subarray(index * count, (index + 1) * count);
  data.groupOf = column(0).slice();
  data.maps.forEach((map, index) => [..."xy"].forEach((axis, offset) => {
    map[axis] = new Float32Array(column(1 + 2 * index + offset)).map((value) => (value === NOT_DRAWN ? NaN : value / PACKED_STEPS));
  }));
  return data;
}

function idsWhere(count, isWanted) {
  const ids = new Int32Array(count);
  let found = 0;
  for (let id = 0; id < count; id++) if (isWanted(id)) ids[found++] = id;
  return ids.subarray(0, found);
}

// Returns an even share of the ids, and at most `most` of them.
function thinned(ids, most) {
  const step = Math.ceil(ids.length / most);
  return step > 1 ? Int32Array.from({ length: Math.floor(ids.length / step) }, (_, index) => ids[index * step]) : ids;
}

// The selected points, with one bit for each, as sentemb_core/corpus/masks.py reads and writes them.
class PointSet {
  size = 0;

  constructor(count) {
    this.bytes = new Uint8Array(Math.ceil(count / 8));
  }

  static fromBits(text, count) {
    const bytes = atob(text);
    return new PointSet(count).add(idsWhere(Math.min(count, 8 * bytes.length), (id) => (bytes.charCodeAt(id >> 3) >> (id & 7)) & 1));
  }

  toBits() {
    return btoa(Array.from(this.bytes, (byte) => String.fromCharCode(byte)).join(""));
  }

  has(id) {
    return ((this.bytes[id >> 3] >> (id & 7)) & 1) === 1;
  }

  add(ids) {
    for (const id of ids) {
      if (!this.has(id)) this.size++;
      this.bytes[id >> 3] |= 1 << (id & 7);
    }
    return this;
  }

  equals(other) {
    return this.size === other.size && this.bytes.every((byte, index) => byte === other.bytes[index]);
  }
}

// A map's points as they fall on a canvas of this `size`. `origin` is the pixel of the map's middle.
class PointPixels {
  constructor({ x, y }, origin, unit, size) {
    Object.assign(this, { count: x.length, size });
    const [left, top] = origin;
    this.across = (id) => left + x[id] * unit;
    this.down = (id) => top - y[id] * unit;
  }

  points(ids) {
    return Array.from(ids, (id) => ({ id, at: [this.across(id), this.down(id)] }));
  }

  drawn() {
    return idsWhere(this.count, (id) => !Number.isNaN(this.across(id)));
  }

  inView() {
    const { across, down, size: [width, height] } = this;
    return idsWhere(this.count, (id) => across(id) >= 0 && across(id) < width && down(id) >= 0 && down(id) < height);
  }

  // Returns the nearest point within `reach`, or undefined.
  nearest([x, y], reach) {
    let [best, least] = [-1, reach * reach];
    for (let id = 0; id < this.count; id++) {
      const away = (this.across(id) - x) ** 2 + (this.down(id) - y) ** 2;
      if (away < least) [best, least] = [id, away];
    }
    return best < 0 ? undefined : this.points([best])[0];
  }

  // A point is inside the lasso if a ray from it crosses the lasso's edges an odd number of times.
  // Only the edges that pass the point's own row of pixels can be crossed.
  inside(lasso) {
    const edgesInRow = new Map();
    lasso.forEach(([ax, ay], index) => {
      const [bx, by] = lasso.at(index - 1);
      for (let row = Math.floor(Math.min(ay, by)); row <= Math.max(ay, by); row++) {
        if (!edgesInRow.has(row)) edgesInRow.set(row, []);
        edgesInRow.get(row).push({ ax, ay, bx, by });
      }
    });
    return idsWhere(this.count, (id) => {
      const [x, y] = [this.across(id), this.down(id)];
      let isInside = false;
      for (const { ax, ay, bx, by } of edgesInRow.get(Math.floor(y)) ?? []) {
        if (ay > y !== by > y && x < ax + ((bx - ax) * (y - ay)) / (by - ay)) isInside = !isInside;
      }
      return isInside;
    });
  }

  // Returns a canvas on which each pixel has the mean colour of its points, and is the stronger the more it has.
  // Selected points hide the others in their pixel. A lone point stays visible.
  image(ids, { groups, groupOf }, selected) {
    const [width, height] = this.size.map(Math.ceil);
    const ink = htmlElement("canvas", { width, height }).getContext("2d");
    const colours = groups.map(({ colour }) => channelsOf(Object.assign(ink, { fillStyle: colour }).fillStyle));
    const sums = new Uint32Array(4 * width * height); // red, green, blue and the number of points
    const isLit = new Uint8Array(width * height);
    for (const id of ids) {
      const pixel = Math.floor(this.down(id)) * width + Math.floor(this.across(id));
      const isSelected = selected.has(id), at = 4 * pixel, colour = colours.at(groupOf[id]);
      if (isLit[pixel] && !isSelected) continue;
      if (isSelected && !isLit[pixel]) sums.fill(0, at, at + 4);
      isLit[pixel] = isSelected;
      for (let channel = 0; channel < 3; channel++) sums[at + channel] += colour[channel];
      sums[at + 3]++;
    }
    const [image, crowded] = [ink.createImageData(width, height), Math.log(2 + (12 * ids.length) / (width * height))];
    isLit.forEach((isSelected, pixel) => {
      const at = 4 * pixel, count = sums[at + 3];
      if (!count) return;
      for (let channel = 0; channel < 3; channel++) image.data[at + channel] = sums[at + channel] / count;
      const strength = Math.min(1, 0.4 + (0.6 * Math.log(count)) / crowded);
      image.data[at + 3] = 255 * (isSelected ? Math.max(0.7, strength) : selected.size ? 0.2 * strength : strength);
    });
    ink.putImageData(image, 0, 0);
    return ink.canvas;
  }
}
