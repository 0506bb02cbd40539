fovea_area(base LAYER 1 PUBLIC absl::status absl::statusor fmt::fmt Threads::Threads PRIVATE TBB::tbb)
fovea_area(built_in LAYER 1)
fovea_embed_built_ins(fovea_built_in)

fovea_area(frame LAYER 2 USES base PUBLIC fovea::opencv_core fovea::opencv_imgproc PRIVATE ${FOVEA_YUV_LIBRARY} PkgConfig::FOVEA_HIGHWAY)
fovea_area(dense LAYER 2 USES built_in PRIVATE fovea::opencv_core)
fovea_area(runtime LAYER 2 USES base)
fovea_area(store LAYER 2 USES base PRIVATE absl::strings OpenSSL::Crypto PkgConfig::FOVEA_LIBPQ PkgConfig::FOVEA_SQLITE)

fovea_area(media LAYER 3 USES base frame PRIVATE PkgConfig::FOVEA_LIBAV ${FOVEA_YUV_LIBRARY} ${CMAKE_DL_LIBS}
  PkgConfig::FOVEA_HIGHWAY PkgConfig::FOVEA_STILLS ZLIB::ZLIB)
target_compile_options(fovea_media PRIVATE -fopenmp-simd)
fovea_area(table LAYER 3 USES base PRIVATE ${FOVEA_CSV_LIBRARY})
fovea_area(motion LAYER 3 USES base dense frame)
target_compile_options(fovea_motion PRIVATE -fopenmp-simd -fno-trapping-math)
fovea_area(nn LAYER 3 USES base runtime PUBLIC fovea::opencv_core PRIVATE ZLIB::ZLIB)
if(FOVEA_NN_BACKEND STREQUAL ruy)
  target_link_libraries(fovea_nn PRIVATE ruy::ruy PkgConfig::FOVEA_HIGHWAY)
  file(GLOB other_backend nn/onednn/*.cc)
else()
  target_link_libraries(fovea_nn PRIVATE ${FOVEA_DNNL_LIBRARY} OpenMP::OpenMP_CXX)
  file(GLOB other_backend nn/portable/*.cc nn/ruy/*.cc)
endif()
set_source_files_properties(${other_backend} PROPERTIES HEADER_FILE_ONLY ON)
fovea_area(trajectory LAYER 3 USES base PRIVATE Eigen3::Eigen PkgConfig::FOVEA_HIGHWAY)
target_compile_options(fovea_trajectory PRIVATE -fopenmp-simd -fno-trapping-math)

fovea_area(scoring LAYER 4 USES base frame PRIVATE PkgConfig::FOVEA_HIGHWAY)
fovea_area(localize LAYER 4 USES base frame PRIVATE Eigen3::Eigen PkgConfig::FOVEA_HIGHWAY)
target_compile_options(fovea_localize PRIVATE -fopenmp-simd -fno-trapping-math)

fovea_area(face LAYER 4 USES base built_in frame nn PRIVATE PkgConfig::FOVEA_HIGHWAY)

fovea_area(text LAYER 4 USES base built_in frame nn)
target_compile_options(fovea_text PRIVATE -fopenmp-simd)

fovea_area(ball LAYER 4 USES base frame motion trajectory PRIVATE PkgConfig::FOVEA_HIGHWAY)

fovea_area(saliency LAYER 5 USES base built_in frame motion nn face PRIVATE Eigen3::Eigen PkgConfig::FOVEA_HIGHWAY)
# These let the compiler vectorise the plain loops between the kernels.
target_compile_options(fovea_saliency PRIVATE -fopenmp-simd -fno-trapping-math)
if(NOT FOVEA_SANITIZERS)
  target_compile_options(fovea_saliency PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
endif()

fovea_area(talk LAYER 5 USES base dense frame face PRIVATE Eigen3::Eigen)
target_compile_options(fovea_talk PRIVATE -fopenmp-simd -fno-trapping-math)

fovea_area(fusion LAYER 5 USES base frame PRIVATE Eigen3::Eigen)
fovea_area(saccade LAYER 5 USES base frame localize)
fovea_area(reframe LAYER 5 USES base frame motion)
target_compile_options(fovea_reframe PRIVATE -fopenmp-simd -fno-trapping-math)

fovea_area(wire LAYER 6 USES base frame saccade PUBLIC fovea_proto)
fovea_area(gaze LAYER 6 USES base frame motion reframe saliency localize ball face text fusion saccade)
target_compile_options(fovea_gaze PRIVATE -fopenmp-simd)

fovea_area(payload LAYER 7
  USES base built_in frame store media trajectory saliency scoring localize face fusion reframe gaze wire)
fovea_embed(fovea_payload ${PROJECT_SOURCE_DIR}/models/rank-order.txtpb kRankOrderText)

fovea_area(models LAYER 8 HEADERS models.h
  USES base built_in store trajectory saliency face text fusion saccade gaze wire payload)

fovea_area(engine LAYER 9 HEADERS analyzer.h
  USES base frame runtime media motion trajectory localize ball face talk text fusion saccade reframe gaze wire payload
  models)

fovea_area(render LAYER 10 HEADERS encode.h reframe.h USES base frame runtime store media table reframe payload engine
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
