import "./shell.js";
import "./requests.js";
import "./live.js";
import "./editor.js";
import "./picker.js";
import "./images.js";
import "./drawer.js";
import "./lists.js";
