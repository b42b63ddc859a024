#version 450
// Forms that published shaders seldom have. `main` uses none of them.
#define JOIN(a, b) a##b
#define DECLARE(type, name, n) uniform JOIN(type, n) JOIN(u_, name)[n]
#define TWICE(x) ((x) * 2)
const int COUNT = TWICE(TWICE(1)) - (1 << 1), MORE = COUNT > 1 ? COUNT % 3 + 010 : 1;

struct Inner { float[2] x, y[3]; mat2x3 m; };
struct Outer { Inner inner[COUNT]; bvec2 b; };

uniform Outer outer[2][MORE];
uniform struct { ivec4 i; } unnamed;
DECLARE(vec, pasted, 3);
uniform float weights[] = float[](0.25, 0.5, 0.25), scale = 1.0, open[];
uniform uvec2 pairs[] = { uvec2(1, 2), uvec2(3, 4) };
uniform dmat3x3 precise_matrix;
uniform usampler2DArray layers;
uniform samplerCubeArrayShadow shadows[2];
layout(rgba8) writeonly uniform image2D picture;

layout(std140) uniform;
uniform Plain { Outer nested; mat4 m; };
layout(shared) uniform Named { vec3 v; } named[2];
readonly layout(std430) buffer First { int n; vec2 rest[]; } first[2]; buffer Second { uint u; };

#if defined(GL_ES) || __VERSION__ < 450 || !defined JOIN
uniform float absent;
#endif

void main() {}
