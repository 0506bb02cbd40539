"""The peer of a cold start: writes OpenCV's spectral-residual saliency of PHOTO to MAP."""

import sys

import cv2

_, saliency = cv2.saliency.StaticSaliencySpectralResidual.create().computeSaliency(cv2.imread(sys.argv[1]))
cv2.imwrite(sys.argv[2], cv2.convertScaleAbs(saliency, alpha=255))
