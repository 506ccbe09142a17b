// What the page carries, and a few ways to write to it. Text is only ever set as text.
const DATA = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// One of words.py's texts, with its fields filled in.
const say = (name, fields = {}) => DATA.words[name].replace(/\{(\w+)\}/g, (_, field) => fields[field]);
const labelled = (name, text) => say("labelled", { name, text });

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function setAttributes(target, attributes) {
  Object.entries(attributes).forEach(([name, value]) => target.setAttribute(name, value));
  return target;
}

const shape = (tag, attributes = {}) => setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
