/* The timeline's spans, by thread and line; see page/timeline.c. */
/* global countText, quantityText */
/* exported SHORTEST_RANGE, tracksOf, timelineRemarks, firstAfter */

const SHORTEST_RANGE = 20; // ns
const OVERLAP_LIMIT = 64;

function spansOf(lane) {
    let start = 0;
    return lane.spans
        .map(([after, length, path, count = 1, busy, isMixed]) => {
            start += after;
            return {start, end: length === null ? Infinity : start + length, path, count, busy, isMixed};
        })
        .sort((left, right) => left.start - right.start);
}

/* Calls that overlap, as those of a server's requests do, get lines of their own. */
function packSpans(spans) {
    const lines = [];
    let hidden = 0;
    for (const span of spans) {
        const line = lines.find((other) => other.at(-1).end <= span.start);
        if (line) line.push(span);
        else if (lines.length < OVERLAP_LIMIT) lines.push([span]);
        else hidden += span.count;
    }
    return {lines, hidden};
}

function tracksOf(data) {
    const tracks = new Map();
    const order = (left, right) =>
        left.pid - right.pid || left.tid - right.tid || right.kind.localeCompare(left.kind) || left.depth - right.depth;
    const facts = {begin: Infinity, end: 0, calls: 0, merged: 0, hidden: data.leftOut};
    for (const lane of [...data.lanes].sort(order)) {
        const key = `${lane.pid} ${lane.tid} ${lane.kind}`;
        if (!tracks.has(key)) tracks.set(key, {...lane, lines: []});
        const spans = spansOf(lane);
        const {lines, hidden} = packSpans(spans);
        tracks.get(key).lines.push(...lines);
        facts.hidden += hidden;
        for (const {start, end, count} of spans) {
            facts.begin = Math.min(facts.begin, start);
            facts.end = Math.max(facts.end, end === Infinity ? start * 1.02 : end);
            facts.calls += count;
            facts.merged += count > 1 ? count : 0;
        }
    }
    const begin = Math.min(facts.begin, facts.end);
    return {
        ...facts,
        tracks: [...tracks.values()],
        whole: [begin, Math.max(Math.ceil(facts.end), begin + SHORTEST_RANGE)],
    };
}

function timelineRemarks(data, {calls, merged, hidden, tracks}) {
    return [
        merged > 0
            ? `${countText(merged)} of ${countText(calls)} calls are merged into striped blocks. ` +
              `Each of those took under ${quantityText(data.grain, "ns")}.`
            : `All ${countText(calls)} calls are drawn one by one.`,
        hidden > 0 && `${countText(hidden)} more are left out, for lack of lines.`,
        data.over > 0 && `The trace has only calls of over ${quantityText(data.over, "ns")}.`,
        data.dropped > 0 && `The trace dropped ${countText(data.dropped)} events.`,
        tracks.some((track) => track.kind === "samples") &&
            "A sampled call lasts while consecutive samples have it, and a gap has no samples.",
        data.hasNumbers && "Counters and values are only in the trace file.",
    ]
        .filter(Boolean)
        .join(" ");
}

/* The index of the first span that ends after `time`. */
function firstAfter(spans, time) {
    let [low, high] = [0, spans.length];
    while (low < high) {
        const middle = (low + high) >> 1;
        if (spans[middle].end > time) high = middle;
        else low = middle + 1;
    }
    return low;
}
