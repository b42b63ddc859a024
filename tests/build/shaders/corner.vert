in vec3 position;
layout(location = 4) in vec4 color;
in mat4 placement;
#ifdef GL_ES
in float only_on_es;
#endif
