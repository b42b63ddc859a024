uniform float level;
uniform float gain = 2.0;
