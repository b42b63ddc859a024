#define TAPS 2
uniform float weights[TAPS * 2 + 1];
