add_library(cuda_sim_image STATIC image.cc digest.cc)
target_compile_features(cuda_sim_image PUBLIC cxx_std_17)
target_include_directories(cuda_sim_image PUBLIC .. ../../include)
set_target_properties(cuda_sim_image PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
