uniform float level;
#ifdef FOG
uniform float density;
#else
const float density = 0.0;
#endif
out vec4 color;

void main() {
    color = vec4(level, STEPS, density, 0.0);
}
