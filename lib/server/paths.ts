import path from 'node:path';

/** This code runs as a bundle in a folder directly below the package's root. */
export const BUNDLE_FOLDER = import.meta.dirname;
export const PACKAGE_ROOT = path.dirname(BUNDLE_FOLDER);
