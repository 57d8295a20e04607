"use strict";
// What the report and the workbench share. Text enters the page as text nodes, and never as markup.

const byId = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

const HUES = [215, 28, 145, 285, 350, 180, 55, 250, 100, 320];
const hues = new Map();
function hueOf(type) {
  if (!hues.has(type)) hues.set(type, HUES[hues.size % HUES.length]);
  return hues.get(type);
}

/** One round's results, with the keys by which two rounds are compared. */
function unpack(view) {
  const entities = new Map(Object.entries(view.entities).map(
    ([id, [name, type, link]]) => [id, { id, name, type, link }]));
  const firsts = new Map();
  const mentions = view.mentions.map(([start, end, type, entity, confidence]) => {
    if (!firsts.has(entity)) firsts.set(entity, { start, end });
    return { start, end, type, entity, confidence, key: `${start} ${end} ${type}` };
  });
  const statement = (fact, claim) => {
    const [subject, object] = [entities.get(fact.subject), entities.get(fact.object)];
    const evidence = fact.mentions ? fact.mentions.map((row) => mentions[row])
      : [firsts.get(fact.subject), firsts.get(fact.object)].filter(Boolean);
    const qualifiers = (fact.qualifiers ?? []).map(({ type, object, span }) => ({
      type, name: entities.get(object).name, words: span ? { start: span[0], end: span[1] } : firsts.get(object) }));
    const key = JSON.stringify([subject.name, fact.type, object.name, fact.status, qualifiers.map((q) => [q.type, q.name]).sort()]);
    return { ...fact, subject, object, evidence, qualifiers, claim, key };
  };
  return { mentions, entities, facts: view.facts.map((fact) => statement(fact, false)),
    claims: view.claims.map((claim) => statement(claim, true)) };
}

const statementsOf = (results) => [...results.facts, ...results.claims];
const wordsOf = (fact) => [...fact.evidence, ...fact.qualifiers.map((q) => q.words).filter(Boolean)];
const counted = (facts, claims) => plural(facts, "fact") + (claims ? `, ${plural(claims, "claim")}` : "");

/** The results with each new item marked "added", and the vanished ones after them as "removed". */
function compared(now, before) {
  const marked = (kind) => {
    if (!before) return now[kind];
    const [old, current] = [before, now].map((results) => new Set(results[kind].map((item) => item.key)));
    return [
      ...now[kind].map((item) => old.has(item.key) ? item : { ...item, change: "added" }),
      ...before[kind].filter((item) => !current.has(item.key)).map((item) => ({ ...item, change: "removed" })),
    ];
  };
  return { entities: now.entities, mentions: marked("mentions"), facts: marked("facts"), claims: marked("claims") };
}

function describeChanges(results) {
  const parts = [["added", "+"], ["removed", "−"]].flatMap(([change, sign]) =>
    [["mentions", "mention"], ["facts", "fact"], ["claims", "claim"]].map(([kind, noun]) => {
      const count = results[kind].filter((item) => item.change === change).length;
      return count > 0 && element("span", { className: `badge ${change}` }, sign + plural(count, noun));
    }));
  return parts.filter(Boolean);
}

const PART = 20000;  // code points shown at once

class TextView {
  constructor(container, onMention) {
    this.container = container;
    const light = (event, on) => {
      const entity = event.target.closest(".mention")?.dataset.entity;
      for (const mark of container.querySelectorAll(".mention")) {
        mark.classList.toggle("lit", on && entity !== undefined && mark.dataset.entity === entity);
      }
    };
    container.addEventListener("mouseover", (event) => light(event, true));
    container.addEventListener("mouseleave", (event) => light(event, false));
    container.addEventListener("click", (event) => {
      const mark = event.target.closest(".mention");
      if (mark && onMention && getSelection().isCollapsed) onMention(mark.mention);
    });
  }

  show(text, results, part = 0) {
    if (text !== this.text) this.characters = Array.from(text);  // offsets count code points
    Object.assign(this, { text, results, part });
    const [from, to] = [part * PART, Math.min((part + 1) * PART, this.characters.length)];
    const mentions = results.mentions.filter((m) => m.start < to && m.end > from)
      .sort((a, b) => a.start - b.start || b.end - a.end);
    const edges = [...new Set([from, to, ...mentions.flatMap((m) => [m.start, m.end])])]
      .filter((edge) => edge >= from && edge <= to).sort((a, b) => a - b);
    const prose = element("div", { className: "prose", dir: "auto" });
    let open = [], next = 0;
    for (const [place, start] of edges.slice(0, -1).entries()) {
      // A mention that crosses the end of another is closed with it, and opened again.
      const ended = open.findIndex((mark) => mark.mention.end <= start);
      const opening = ended < 0 ? [] : open.splice(ended).map((mark) => mark.mention).filter((m) => m.end > start);
      while (next < mentions.length && mentions[next].start <= start) opening.push(mentions[next++]);
      for (const mention of opening) {
        const mark = this.mark(mention);
        (open.at(-1) ?? prose).append(mark);
        open.push(mark);
      }
      (open.at(-1) ?? prose).append(this.characters.slice(start, edges[place + 1]).join(""));
    }
    this.container.replaceChildren(prose, pager(part, Math.ceil(this.characters.length / PART),
      (page) => this.show(text, results, page)));
  }

  mark(mention) {
    const entity = mention.change === "removed" ? null : this.results.entities.get(mention.entity);
    const notes = [entity?.name, mention.type, mention.confidence?.toFixed(2), entity?.link, mention.change];
    const mark = element("span", { className: `mention ${mention.change ?? ""}`, title: notes.filter(Boolean).join(" · "), mention });
    if (entity) mark.dataset.entity = entity.id;
    mark.dataset.type = mention.type ?? "";
    mark.style.setProperty("--hue", hueOf(mention.type));
    return mark;
  }

  reveal(spans) {
    if (!spans.length) return;
    const part = Math.floor(spans[0].start / PART);
    if (part !== this.part) this.show(this.text, this.results, part);
    for (const mark of this.container.querySelectorAll(".mention")) {
      mark.classList.toggle("evidence", spans.some((s) => s.start === mark.mention.start && s.end === mark.mention.end));
    }
    this.container.querySelector(".evidence")?.scrollIntoView({ block: "nearest" });
  }
}

function pager(page, count, go) {
  const button = (label, to) => element("button", { disabled: to < 0 || to >= count, onclick: () => go(to) }, label);
  return element("p", { className: "pager", hidden: count < 2 },
    button("Previous", page - 1), `${page + 1} of ${count}`, button("Next", page + 1));
}

const ROWS = 100;
const COLUMNS = {
  Subject: (fact) => fact.subject.name,
  Property: (fact) => fact.type,
  Object: (fact) => fact.object.name,
  Confidence: (fact) => fact.confidence ?? -1,
};

class FactTable {
  constructor(container, onFact) {
    Object.assign(this, { container, onFact, order: null, direction: 1 });
  }

  show(facts, page = 0) {
    const value = COLUMNS[this.order], collator = new Intl.Collator();
    const compare = (a, b) => typeof a === "number" ? a - b : collator.compare(a, b);
    const sorted = facts.toSorted((a, b) => a.claim - b.claim || (value ? this.direction * compare(value(a), value(b)) : 0));
    const visible = sorted.slice(page * ROWS, (page + 1) * ROWS);
    const rows = (claim) => visible.filter((fact) => fact.claim === claim).map((fact) => this.row(fact));
    const claims = rows(true);
    const headings = Object.keys(COLUMNS).map((name) => element("th",
      { ariaSort: name === this.order ? (this.direction > 0 ? "ascending" : "descending") : "none" },
      element("button", { onclick: () => {
        this.direction = name === this.order ? -this.direction : 1;
        this.order = name;
        this.show(facts);
      } }, name)));
    const table = element("table", { className: "facts" }, element("thead", {}, element("tr", {}, ...headings)),
      element("tbody", {}, ...rows(false)),
      claims.length > 0 && element("tbody", { className: "claims" },
        element("tr", {}, element("th", { colSpan: 4, scope: "rowgroup" }, "Claims: planned or alleged, and not facts")), ...claims));
    this.container.replaceChildren(facts.length ? table : element("p", { className: "quiet" }, "No facts."),
      pager(page, Math.ceil(facts.length / ROWS), (to) => this.show(facts, to)));
  }

  row(fact) {
    const note = fact.inferred ? "inferred" : fact.open ? "open" : null;
    const choose = () => {
      this.container.querySelector(".chosen")?.classList.remove("chosen");
      row.classList.add("chosen");
      this.onFact(fact);
    };
    const row = element("tr", { className: fact.change ?? "", tabIndex: 0, onclick: choose,
      onkeydown: (event) => { if (event.key === "Enter") choose(); } },
      element("td", {}, fact.subject.name),
      element("td", { className: "property" }, fact.type, note && element("small", {}, note),
        fact.status ? element("span", { className: `badge ${fact.status}` }, fact.status) : null),
      element("td", {}, fact.object.name,
        ...fact.qualifiers.map((q) => element("div", { className: "qualifier" }, element("small", {}, q.type), " ", q.name))),
      element("td", {}, fact.confidence?.toFixed(2) ?? ""));
    return row;
  }
}
