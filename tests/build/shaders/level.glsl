// Included.
uniform float level;
