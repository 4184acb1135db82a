#pragma once

enum { ANDROID_LOG_DEBUG = 3, ANDROID_LOG_INFO, ANDROID_LOG_WARN, ANDROID_LOG_ERROR };

extern "C" int __android_log_write(int priority, const char* tag, const char* text);
