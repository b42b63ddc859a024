#ifdef FOG
uniform float density;
#endif
#if LIGHTS > 1
uniform float powers[LIGHTS];
#else
uniform float powers;
#endif
