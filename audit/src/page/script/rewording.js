// Shows how a text changed.

/** Words, or else sentences when there are too many words to compare each with each. */
const PIECES = [/(?:\w+|\S)\s*/gu, /\S[^.!?。\n]*[.!?。]*\s*/gu];
const MOST_COMPARISONS = 4e6;
/** The characters of unchanged text that stay in sight beside a change. */
const CONTEXT = 40;

/** The new text, with the words that went and came marked, and what is far from them folded. */
function rewording(before, after) {
  const runs = changedRuns(before, after);
  return runs.map(({ tag, pieces }, at) => {
    if (tag === "span") return unchanged(pieces, at > 0, at < runs.length - 1);
    const text = pieces.join("");
    return [el(tag, text.trimEnd()), text.slice(text.trimEnd().length)];
  });
}

function unchanged(pieces, followsAChange, precedesAChange) {
  const near = (pieces) => {
    let length = 0;
    const count = pieces.findIndex((piece) => (length += piece.length) > CONTEXT);
    return count < 0 ? pieces.length : count;
  };
  const start = followsAChange ? near(pieces) : 0;
  const end = pieces.length - (precedesAChange ? near(pieces.toReversed()) : 0);
  const far = pieces.slice(start, end).join("");
  if (far.length < 2 * CONTEXT) return pieces.join("");
  return [pieces.slice(0, start).join(""), fold(`${number([...far].length)} unchanged characters`, () => far), " ", pieces.slice(end).join("")];
}

/** Runs of pieces, each tagged `del`, `ins` or, if it stays, `span`. */
function changedRuns(before, after) {
  const runs = [];
  const add = (tag, piece) => (runs.at(-1)?.tag === tag ? runs.at(-1).pieces.push(piece) : runs.push({ tag, pieces: [piece] }));

  function compare(texts, [pattern, ...coarser]) {
    const [a, b] = texts.map((text) => text.match(pattern) ?? []);
    let [head, tail] = [0, 0];
    const most = Math.min(a.length, b.length);
    while (head < most && isSame(a[head], b[head])) head++;
    while (head + tail < most && isSame(a.at(-1 - tail), b.at(-1 - tail))) tail++;
    const [gone, come] = [a, b].map((pieces) => pieces.slice(head, pieces.length - tail));
    b.slice(0, head).forEach((piece) => add("span", piece));
    if (gone.length * come.length <= MOST_COMPARISONS) align(gone, come, add);
    else if (coarser.length) compare([gone.join(""), come.join("")], coarser);
    else runs.push({ tag: "del", pieces: gone }, { tag: "ins", pieces: come });
    b.slice(b.length - tail).forEach((piece) => add("span", piece));
  }
  compare([before, after], PIECES);
  return runs;
}

const isSame = (a, b) => a.trimEnd() === b.trimEnd();

/** Gives `add` every piece with its tag, by longest common subsequence. */
function align(a, b, add) {
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] = isSame(a[i], b[j]) ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (i < a.length && j < b.length && isSame(a[i], b[j])) {
      add("span", b[j++]);
      i++;
    } else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) add("del", a[i++]);
    else add("ins", b[j++]);
  }
}
