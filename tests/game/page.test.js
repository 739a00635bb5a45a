// Plays the page in headless Chromium. The topics run in one process, and share the browser.

import "./page/input.js";
import "./page/manage.js";
import "./page/phone.js";
import "./page/play.js";
import "./page/truth.js";
