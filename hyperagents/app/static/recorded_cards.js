// The card of a node or hyperedge, put together from the scenes of a recording.

const FIELDS = {
  node: { noun: "Node", count: "Degree", numbers: "nodes", counts: "degrees", names: "names" },
  hyperedge: { noun: "Hyperedge", count: "Size", numbers: "hyperedges", counts: "sizes", names: "hyperedgeNames" },
};

// `frames` end at the present. There is no card for what the present scene doesn't hold.
function recordedCard(track, frames, selected) {
  const [[kind, number]] = Object.entries(selected);
  const { noun, count, numbers, counts, names } = FIELDS[kind];
  const scene = track.items[frames.at(-1).scene];
  const place = scene[numbers].lastIndexOf(number);
  if (place < 0) return null;
  const facts = [
    track.births[kind][number],
    `${count} ${scene[counts][place].toLocaleString("en")}`,
    ...scene.odds[kind].map(({ texts, codes }) => texts[codes[place]]),
  ];
  const course = frames
    .map((frame) => {
      const then = track.items[frame.scene];
      return { ...frame, value: then[counts][then[numbers].lastIndexOf(number)] };
    })
    .filter(({ value }) => value !== undefined);
  return { title: `${noun} ${scene[names]?.[place] ?? number}`, facts, chart: courseChart(count, course) };
}

function courseChart(count, course) {
  const [first, last] = [course[0], course.at(-1)];
  const x = course.flatMap(({ clock }) => [clock, clock]).slice(1);
  const y = course.flatMap(({ value }) => [value, value]).slice(0, -1);
  const isDated = !last.time.startsWith("time");
  return {
    title: `${count} over time`,
    x: {
      low: first.clock,
      high: last.clock > first.clock ? last.clock : first.clock + 1,
      ticks: isDated ? [first, last].map(({ clock, time }) => [clock, time]) : null,
    },
    y: { low: 0, high: 1.1 * Math.max(2, ...y), whole: true },
    series: [{ kind: "line", x, y, colour: FOCUS }],
  };
}

function findRecorded(scene, text) {
  const wanted = text.trim().toLowerCase();
  const names = Array.from(scene.names ?? scene.nodes, (name) => String(name).toLowerCase());
  const exact = names.indexOf(wanted.replace(/^node /, ""));
  const place = exact >= 0 || !scene.names ? exact : names.findIndex((name) => name.includes(wanted));
  return wanted ? scene.nodes[place] : undefined;
}
