uniform float level;
