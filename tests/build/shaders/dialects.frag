#ifdef GL_ES
uniform mediump float level;
uniform float only_es;
#else
uniform float level;
uniform float only_desktop;
#endif
