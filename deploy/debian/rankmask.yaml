## The config of the rankmask service. Each #setting shows its default.
## After a change: systemctl reload rankmask

cameras:
  ## NAME: SOURCE, or a name with a source and any of the defaults under it.
  ## gate: rtsp://192.0.2.10/stream1
  ## yard: {source: rtsp://192.0.2.11/stream1, max_fps: 10}

defaults:
  ## For an RTSP or HTTP camera whose URL has none. Takes any text.
  #username:

  ## As it is, without percent-encoding. One in the URL comes first. Takes any text.
  #password:

  ## How RTSP carries video. Takes one of tcp, udp.
  #transport: tcp

  ## PEM certificates to trust for rtsps and https, in place of the system's. Takes a path, or
  ## nothing.
  #tls_ca_file:

  ## Whether the camera's certificate is checked. Takes true or false.
  #tls_verify: true

  ## A camera that gives no frame for this long is down. Takes 0.5 to 600.
  #timeout_seconds: 8

  ## The decoder element, such as vah264dec. By default, the best software decoder. Takes the name
  ## of a GStreamer element, or nothing.
  #decoder:

  ## Threads for this camera's decoder. 0 gives one, or two above 1440p. Takes 0 to 16.
  #decoder_threads: 0

  ## The frame rate of image folders, and of recordings without timestamps. Takes 0.001 to 1000.
  #assumed_fps: 25

  ## Frames above this rate are left out. 0 takes them all. Takes 0 to 1000.
  #max_fps: 0

  ## Wider frames are scaled down for analysis; results keep the source's size. 0 is no cap. Takes 0
  ## to 8192.
  #max_width: 0

  ## As max_width, for the height. Takes 0 to 8192.
  #max_height: 0

  ## A picture of the empty scene, from which the model starts. Takes a path, or nothing.
  #background:

  ## Named areas with their own activity and motion events. Takes up to 32 zones as NAME: x,y x,y
  ## x,y with ; between zones, each with its own name of letters, digits, _ and -, and 3 to 256
  ## points from 0 to 1.
  #zones:

  ## Foreground must last this long before motion starts. Takes 0 to 3600.
  #motion_start_seconds: 0.3

  ## Foreground must be gone this long before motion ends. Takes 0 to 3600.
  #motion_end_seconds: 2

  ## Higher finds fainter objects and raises more false alarms. Takes 0 to 1.
  #solver.sensitivity: 0.5

  ## Objects that cover less than this percentage of the picture are dropped. Takes 0 to 50.
  #solver.smallest_object_percent: 0.02

  ## How long a stopped object stays in the mask before it becomes background. Takes 0.5 to 604800,
  ## or never.
  #solver.hold_seconds: 120

  ## Areas left out of the fit and of the mask. Takes up to 64 polygons of 3 to 256 points x,y from
  ## 0 to 1, with ; between polygons.
  #solver.ignore:

  ## The online solver. Takes one of tiled, gosus, mod-reprocs.
  #solver.method: tiled

  ## The rank surrogate that shrinks singular values. Takes one of nncrpca, nuclear, gamma, geman,
  ## log-det, logarithm, llp, lp, weighted-schatten, scad, mcp, capped-l1, laplace, etp.
  #solver.surrogate: nncrpca

  ## The most basis vectors in a tile. Takes 0 to 8.
  #solver.max_rank: 4

  ## Sampled frames in a sliding window. Takes 4 to 32.
  #solver.window_length: 15

  ## Sampled frames from one window to the next; at most the window's length. Takes 1 to 32.
  #solver.window_hop: 12

server:
  ## Where gRPC listens. Port 0 picks a free one. Takes HOST:PORT.
  #grpc: 127.0.0.1:50051

  ## Where HTTP listens. Port 0 picks a free one. Takes HOST:PORT.
  #http: 127.0.0.1:8080

  ## Where models and API changes are kept. Empty means $XDG_STATE_HOME/rankmask or
  ## ~/.local/state/rankmask. Takes a folder, or none.
  #state_dir:

  ## The certificate chain. It turns TLS on for both ports. Takes a PEM file.
  #tls_certificate:

  ## The certificate's private key, without a passphrase. Takes a PEM file.
  #tls_key:

  ## Solver threads; 0 means the CPUs available. Takes 0 to 256.
  #threads: 0

  ## Given no token, makes an admin token, logs it once and keeps it in the state folder. Takes true
  ## or false.
  #make_token: false

  ## This server's place in replicas, from 0. Takes 0 to 9999, or a name that ends in that, such as
  ## rankmask-2.
  #replica: 0

  ## Opens results, pictures and metrics. Takes 16 to 512 letters, digits or symbols, as from
  ## `openssl rand -hex 16`.
  #read_token:

  ## Opens everything. Takes 16 to 512 letters, digits or symbols, as from `openssl rand -hex 16`.
  #admin_token:

  ## Lets the server listen beyond loopback without a token. Takes true or false.
  #allow_unauthenticated: false

  ## Names by which browsers may reach HTTP, besides localhost and IP addresses. Takes a list of
  ## host names.
  #allowed_hosts:

  ## Where the files and devices that the API names may lie. Takes a list of folders.
  #allowed_folders:

  ## The most cameras on one server. Takes 1 to 100000.
  #max_cameras: 1024

  ## The most result and event streams at once. Takes 1 to 100000.
  #max_subscribers: 1024

  ## How often each model is saved while running. A clean stop always saves. Takes 1 to 86400, or
  ## never.
  #save_seconds: 300

  ## The gRPC addresses of servers that share the cameras, as clients reach them. Takes a list of
  ## HOST:PORT.
  #replicas:

  ## The ConfigMap that a replica names when it refuses to edit a camera. Takes a name.
  #config_map:
