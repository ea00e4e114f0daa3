# Paste this at https://api.slack.com/apps → Create New App → From a manifest.
display_information:
  name: Nodbot
  description: A team assistant that acts only when someone nods.
  background_color: "#1f3a5f"
features:
  agent_view: # leave this out if your plan has no assistant pane
    agent_description: Keeps your calendar and mail, and catches you up on channels. It acts only when you approve.
    suggested_prompts:
      - {title: My day, message: "What is on my calendar today?"}
      - {title: My inbox, message: "What in my inbox needs my attention?"}
      - {title: Catch up, message: "What did I miss in #general since yesterday?"}
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Nodbot
    always_online: true
  shortcuts:
    - name: Remind me about this
      type: message
      callback_id: about
      description: Set a reminder that links to this message
  slash_commands:
    - command: /nod
      description: Ask Nodbot
      usage_hint: help | ask … | remind in 20 minutes stretch | agenda
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read # hear mentions
      - assistant:write # suggest prompts in the assistant pane
      - channels:history # read public channels and their threads
      - groups:history # read private channels and their threads
      - mpim:history # follow threads in group messages
      - channels:read # list public channels, and see who reads them
      - groups:read # list private channels, and see who reads them
      - mpim:read # see who reads a group message
      - im:history # hear direct messages
      - im:read # find the direct messages that came while it was down
      - im:write # open a direct message, for what is private
      - chat:write # answer and post
      - commands # take /nod
      - files:read # read the files that people attach
      - files:write # post charts, large results, and drafts too long for a card
      - reactions:write # show that a direct message was seen
      - usergroups:read # list a user group, also for roles in the policy
      - users:read # know names, time zones, languages, and who is a full member
      - users:read.email # mail a mentioned person
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - assistant_thread_started
      - channel_shared
      - channel_unshared
      - file_deleted
      - member_joined_channel
      - member_left_channel
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - team_join
      - user_change
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
