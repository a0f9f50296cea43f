/* One instruction set's vectors. Included once for each; unsigned lanes wrap round by definition. */
typedef uint16_t KD(i16) __attribute__((vector_size(BYTES), may_alias));
typedef uint32_t KD(i32) __attribute__((vector_size(BYTES), may_alias));
typedef int32_t KD(s32) __attribute__((vector_size(BYTES), may_alias));
#define I16 KD(i16)
#define I32 KD(i32)
#define S32 KD(s32)
