export const API_PORT = 6443;

/** RKE2's supervisor, at which its nodes join. */
export const RKE2_PORT = 9345;
