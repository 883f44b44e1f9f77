// Bringing the list up to date with the server, one request at a time.

import { get } from "../http.js";
import * as items from "./items.js";

const { changes } = document.getElementById("queue").dataset;
const PAUSE_MS = 150;
const RETRY_MS = 3000;
const COMPARING_MS = 1500;
let comparing;
let running = false;
let wanted = false;

export async function sync() {
  wanted = true;
  if (running) return;
  running = true;
  while (wanted) {
    wanted = false;
    let pause = PAUSE_MS;
    try {
      await fetchChanges();
    } catch {
      [wanted, pause] = [true, RETRY_MS];
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
  running = false;
}

async function fetchChanges() {
  const fields = new URLSearchParams(location.search);
  for (const id of items.pending()) fields.append("shown", `${id}.${items.stampOf(id)}`);
  // A refusal or an undo may draw an item anew meanwhile, and is then the later word on it.
  const isAsAsked = items.snapshot();
  const { decided, changed, arrived, pager, snoozed, is_comparing } = await get(changes, fields);
  for (const [id, fate] of Object.entries(decided)) if (isAsAsked(id)) items.settle(id, fate);
  for (const [id, html] of Object.entries(changed)) if (isAsAsked(id)) items.redraw(html);
  arrived.forEach(items.append);
  const link = document.getElementById("snoozed");
  if (link) [link.hidden, link.lastElementChild.textContent] = [!snoozed, snoozed];
  document.getElementById("pager").innerHTML = pager;
  // Comparing leaves no audit row, so the socket doesn't tell of it.
  clearTimeout(comparing);
  if (is_comparing || items.uncompared().length) comparing = setTimeout(sync, COMPARING_MS);
}
