// What kgauge uses of JavaScript, and some browsers with WebGPU lack.

import "core-js/actual/disposable-stack/index.js";
import "core-js/actual/map/get-or-insert.js";
import "core-js/actual/map/get-or-insert-computed.js";
import "core-js/actual/weak-map/get-or-insert.js";
import "core-js/actual/weak-map/get-or-insert-computed.js";
import "core-js/actual/typed-array/from-base64.js";
import "core-js/actual/typed-array/to-base64.js";
