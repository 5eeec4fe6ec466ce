// The collection in two dimensions.

import { rememberInAddress } from "../../core/address.js";
import { pathTo } from "../../core/api.js";
import { debounced, el, fill } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { optionsOf } from "../../parts/controls.js";
import { card, pageHeader } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { modelsLink, notice } from "../../parts/states.js";
import { onceReady } from "../not-ready.js";
import { colouringsOf, groupsOf } from "./colourings.js";
import { finder, legend, selectionCard } from "./panel.js";
import { Stage } from "./stage.js";

const CLOSE_UP = 4;

export const mapView = (context) => onceReady(context, "map", drawnMap);

async function drawnMap({ api, params, may, signal }) {
  const { results: points, documents } = await api.get("map", { include: "metadata" }, signal);
  if (!points.length) {
    return notice(
      "The map is empty",
      "The model has a position for none of these documents. Train again.",
      modelsLink(),
    );
  }
  const colourings = colouringsOf(points);
  const hasTopics = may.seeAll && colourings.some(([name]) => name === "topic");
  const topics = hasTopics ? (await api.get("topics", {}, signal)).results : [];
  const byId = new Map(points.map((point) => [point.id, point]));

  const stage = new Stage(points.length, {
    onpick: (point) => select(point?.id),
    onmove: debounced(() => rememberInAddress({ at: stage.camera }), 350, signal),
    signal,
  });
  const selected = new Region(signal, describeSelection);
  const legendBox = el("div.legend");
  let selectedId;
  let isToBeFramed = false;
  let groups;

  function colourBy(colouring, key) {
    groups = groupsOf(points, colouring, topics);
    rememberInAddress({ colour: colouring });
    highlight(key);
  }

  function highlight(key) {
    const chosen = groups.filter((group) => group.key === key);
    stage.show({ groups, lit: chosen.length ? chosen : groups });
    fill(legendBox, legend(groups, key, highlight));
    rememberInAddress({ group: key });
  }

  function select(id, frames = false) {
    [selectedId, isToBeFramed] = [id, frames];
    stage.show({
      selection: byId.has(id) ? { point: byId.get(id), lines: {} } : null,
    });
    rememberInAddress({ id });
    selected.load();
  }

  async function describeSelection(current) {
    if (!selectedId) return null;
    const stored = await api.get(pathTo("documents", selectedId), {}, current);
    current.throwIfAborted();
    const point = byId.get(stored.id);
    const [links, backlinks] = [new Set(stored.links), new Set(stored.backlinks)];
    const neighbours = [...new Set([...links, ...backlinks])];
    const drawn = neighbours.flatMap((id) => byId.get(id) ?? []);
    const kindOf = ({ id }) =>
      !links.has(id) ? "backlinks" : backlinks.has(id) ? "mutual" : "links";
    const lines = point && {
      backlinks: [],
      links: [],
      mutual: [],
      ...Object.groupBy(drawn, kindOf),
    };
    if (point) stage.show({ selection: { point, lines } });
    if (point && isToBeFramed) {
      stage.camera.frame([point, ...drawn], CLOSE_UP);
      stage.moved();
    }
    return selectionCard(stored, lines, neighbours.length - drawn.length, () => select(null));
  }

  const [colouring] = colourings.find(([name]) => name === params.get("colour")) ??
    colourings[0] ?? [""];
  colourBy(colouring, params.get("group"));
  select(params.get("id"), !stage.camera.restore(params.get("at")));

  const chooser = el(
    "select",
    { "aria-label": "Colour by", onchange: () => colourBy(chooser.value, null) },
    optionsOf(colourings, colouring),
  );
  const extent =
    points.length < documents
      ? `${number(points.length)} of ${count(documents, "document")}`
      : count(documents, "document");
  return el(
    "div.page.map",
    pageHeader(
      "Map",
      `${extent}. Near ones are alike; the distance between far ones means little.`,
    ),
    el(
      "div.map-layout",
      stage.node,
      el(
        "div.stack",
        finder(points, ({ id }) => select(id, true)),
        el("div.selected", { "aria-live": "polite" }, selected.node),
        card("Colour by", chooser, legendBox),
      ),
    ),
  );
}
