// Pictures to test with. The colour of a picture's left half stands for its species, so that a test can play well or
// badly from the copies that the server sends.

import { execFileSync } from "node:child_process";
import jpeg from "jpeg-js";

export const trees = ["Acer rubrum", "Acer opalus", "Quercus ilex", "Quercus robur", "Érable à sucre", "Tilia cordata"];

const seen = [...trees];
const numberOf = (species) => (seen.includes(species) ? seen.indexOf(species) : seen.push(species) - 1);
const colour = (number) => [36, 6, 1].map((unit) => 51 * (Math.floor(number / unit) % 6));

function encode(numbers, width, height) {
  const data = Buffer.alloc(4 * width * height);
  for (let row = 0; row < height; ++row) {
    for (const [half, number] of numbers.entries()) {
      const start = 4 * width * row + 2 * width * half;
      data.fill(Buffer.from([...colour(number), 255]), start, start + 2 * width);
    }
  }
  return jpeg.encode({ width, height, data }, 95).data;
}
const encoded = {};

/** A JPEG. Its serial is in a comment, so that no two give the same file, and four in a row also look different. */
export function photo(species, serial, width = 32, height = 16) {
  const numbers = [numberOf(species), serial % 4];
  const plain = (encoded[[numbers, width, height]] ??= encode(numbers, width, height));
  const comment = Buffer.from(`\xff\xfe\x00\x0a${String(serial).padStart(8)}`, "latin1");
  return Buffer.concat([plain.subarray(0, 20), comment, plain.subarray(20)]);
}

export const drawing = (species, serial) =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 2"><title>${serial} of ${encodeURIComponent(species)}</title><rect width="20" height="2" fill="rgb(${colour(numberOf(species))})"/></svg>`;

/** `across` and `down` say where to look. */
export function speciesIn(bytes, across = 0.25, down = 0.5) {
  const { width, height, data } = jpeg.decode(bytes);
  const at = 4 * (Math.floor(down * height) * width + Math.floor(across * width));
  return seen[[36, 6, 1].reduce((sum, unit, channel) => sum + unit * Math.round(data[at + channel] / 51), 0)];
}

export function sizeOf(bytes) {
  const { width, height } = jpeg.decode(bytes);
  return [width, height];
}

export const vips = (...words) => execFileSync("vips", words.map(String), { stdio: "pipe" });

/** Writes what a camera and its owner would into a file. The caption gives the species away. */
export function addMetadata(path, ...more) {
  const tags = ["-GPSLatitude=43.6119", "-GPSLatitudeRef=N", "-GPSLongitude=3.8772", "-GPSLongitudeRef=E"];
  const texts = ["EXIF:Artist", "ImageDescription", "XMP-dc:Description", "IPTC:Caption-Abstract", "Comment"];
  execFileSync("exiftool", [
    "-q",
    "-q",
    "-overwrite_original",
    ...tags,
    ...texts.map((tag) => `-${tag}=Secret`),
    ...more,
    path,
  ]);
}

/** The tags that exiftool finds, less those that only say how the pixels are stored. */
export function metadataIn(bytes) {
  const [tags] = JSON.parse(execFileSync("exiftool", ["-json", "-groupNames", "-"], { input: bytes }));
  const plain = /^(SourceFile|ExifTool:|JFIF:|File:(?!Comment|ExifByteOrder)|Composite:(ImageSize|Megapixels))/;
  return Object.keys(tags).filter((tag) => !plain.test(tag));
}
