// Prints pixelmatch's count for each pair of images in this folder, threshold and anti-aliasing setting.
const { readFileSync } = require("node:fs");
const { PNG } = require("pngjs");

import(require.resolve("pixelmatch")).then(({ default: pixelmatch }) => {
  for (let index = 0; index < Number(process.argv[2]); index++) {
    const [a, b] = ["old", "new"].map((side) => PNG.sync.read(readFileSync(`${index}-${side}.png`)));
    for (const threshold of [0.02, 0.1, 0.3]) {
      for (const includeAA of [false, true]) {
        console.log(String(pixelmatch(a.data, b.data, null, a.width, a.height, { threshold, includeAA })));
      }
    }
  }
});
