/* git's smart HTTP, on libcurl. Requests and answers pass through temporary files, so a pack of any
 * size costs no memory and a request can be sent again. */
#pragma once

#include "remote/channel.h"
#include "remote/login.h"

Channel *web_channel(Login *login, HttpSession *session, const char *service, Failure *failure);
