package dev.semel.servlet.internal.request;

/** How the handler will read a multipart body, as far as a framework can tell beforehand. */
public enum UploadUse {
  PARTS,
  RAW,
  UNKNOWN
}
