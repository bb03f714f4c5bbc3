// Trials run here, off the page's thread, so that a list of thousands never holds up typing.
import { Module } from "../../librondo/module.js";
import { runTrial } from "./trial.js";

const lib = Module.load();

addEventListener("message", async ({ data: trial }) => {
  try {
    postMessage(runTrial(await lib, trial));
  } catch (error) {
    reportError(error);
  }
});
