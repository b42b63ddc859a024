uniform int type;
uniform float u_maxLevel;
