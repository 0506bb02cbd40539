# Each version of each built-in model that has fitted parameters, with its files in this folder. A released version
# never changes: add a line with the next number. The last line of a model is what its name alone means.
fovea_built_in(classic 1 classic-1.txtpb)
fovea_built_in(classic 2 classic-2.txtpb)

# `learned-still` has the same versions.
fovea_built_in(learned 1 learned-appearance-1.nn learned-video-1.nn)
fovea_built_in(learned 2 learned-appearance-2.nn learned-video-2.nn)

# `faces` has the same versions.
fovea_built_in(learned-faces 1 learned-faces-1.nn)
fovea_built_in(learned-faces 2 learned-faces-2.nn)

fovea_built_in(learned-text 1 learned-text-1.nn)

# Every stream uses the newest.
fovea_built_in(shots 1 shots-1.bin)

# Part of the analysis `faces`, which always uses the last.
fovea_built_in(talk 1 talk-1.bin)
