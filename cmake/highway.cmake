# The instruction sets that the vector kernels are compiled for; the best one is chosen at run time.
# All have fixed-size vectors of at least 128 bits, which the kernels rely on.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # SSSE3, AVX2, AVX-512, and AVX-512 with VNNI, which is opt-in in Highway 1.0.
  set(FACESPACE_HIGHWAY_FLAGS -mssse3 -DHWY_WANT_AVX3_DL -DHWY_DISABLED_TARGETS=HWY_SSE4)
else()
  # NEON. Highway marks its operations "+crypto", and GCC inlines them only into code marked alike. No such
  # instruction is used.
  set(FACESPACE_HIGHWAY_FLAGS -march=armv8-a+crypto -DHWY_COMPILE_ONLY_STATIC -DHWY_DISABLE_PCLMUL_AES)
endif()
