// Uploads two files of one size with tus, and prints where each went and whether it came back whole.
import { randomBytes } from "node:crypto";
import { Upload } from "tus-js-client";

for (const file of [randomBytes(300_000), randomBytes(300_000)]) {
  const url = await new Promise((resolve, onError) => {
    const upload = new Upload(file, {
      endpoint: process.argv[2],
      chunkSize: 100_000,
      retryDelays: [],
      onError,
      onSuccess: () => resolve(upload.url),
    });
    upload.start();
  });
  const back = Buffer.from(await (await fetch(url)).arrayBuffer());
  console.log(new URL(url).port, back.equals(file) ? "whole" : "wrong");
}
