#include <uniforms>
uniform float level;
